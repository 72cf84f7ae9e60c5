import type { Billing } from '../../../derive/tokens/billing.ts';
import { addText, newTally, type Tally } from '../../../derive/tokens/tally.ts';
import { SPACED, tallyJson } from '../../../derive/tokens/tally-json.ts';
import { type Fields, isFields } from '../../../fields.ts';
import { COMMENT, tallyDeclaration } from './tally-declaration.ts';

/** Reads tools in the format of OpenAI's two APIs, Anthropic, Gemini or Ollama. */
export function tallyTools(tools: readonly unknown[], params: Fields | undefined, billing: Billing): Tally {
  const tally = newTally();
  for (const tool of tools) {
    if (!isFields(tool)) continue;
    const declarations = tool.functionDeclarations;
    if (Array.isArray(declarations)) for (const declaration of declarations) addTool(tally, declaration, billing);
    else addTool(tally, tool.function ?? tool, billing);
  }
  if (tally.texts.length > 0) tally.framing += preamble(tools, params, billing);
  return tally;
}

function addTool(tally: Tally, tool: unknown, billing: Billing): void {
  // A tool with no name runs on the provider's side, with a definition that the request does not hold.
  // A deferred one stays out of the prompt until the model searches for it.
  if (!isFields(tool) || typeof tool.name !== 'string' || tool.defer_loading === true) return;
  addText(tally, tool.name, billing.perTool);
  addText(tally, tool.description, COMMENT);
  const schema = tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema;
  if (billing.toolStyle === 'json') tallyJson(tally, schema, SPACED);
  else tallyDeclaration(tally, schema);
}

function preamble(tools: readonly unknown[], params: Fields | undefined, billing: Billing): number {
  const { toolPreamble, forcedToolPreamble, responsesToolPreamble } = billing;
  if (forcedToolPreamble !== undefined && isForced(params?.tool_choice)) return forcedToolPreamble;
  if (responsesToolPreamble === undefined) return toolPreamble;
  const sent = params?.tools;
  return (Array.isArray(sent) ? sent : tools).some(isResponsesTool) ? responsesToolPreamble : toolPreamble;
}

function isForced(choice: unknown): boolean {
  const kind = isFields(choice) ? choice.type : choice;
  return typeof kind === 'string' && kind !== 'auto' && kind !== 'none';
}

/** Chat Completions nests the name under `function`. */
function isResponsesTool(tool: unknown): boolean {
  return isFields(tool) && tool.type === 'function' && tool.function === undefined;
}
