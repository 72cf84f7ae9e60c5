import type { Billing } from '../../../derive/tokens/billing.ts';
import { addText, newTally, type Tally } from '../../../derive/tokens/tally.ts';
import { SPACED, tallyJson } from '../../../derive/tokens/tally-json.ts';
import { type Fields, fieldsOf, isFields } from '../../../fields.ts';
import { toolsIn } from '../decode/read-request.ts';
import type { Target } from './measure-prompt.ts';
import { COMMENT, tallyDeclaration } from './tally-declaration.ts';
import { toolSchemas } from './tool-schemas.ts';

/** Gemini's own tools, and Bedrock's entries that are no tool of the application's, are known by their one key. */
const PROVIDERS_KEY =
  /^(google_?(search|maps)|code_?execution|url_?context|retrieval|file_?search|computer_?use|enterprise|systemTool|cachePoint)/i;

/** Such a tool runs on the provider's side, with a definition that the request does not hold. */
export function isProviderTool(tool: unknown): boolean {
  if (!isFields(tool) || tool.name !== undefined || tool.function !== undefined) return false;
  if (typeof tool.type === 'string') return tool.type !== 'function' && tool.type !== 'custom';
  return Object.keys(tool).some((key) => PROVIDERS_KEY.test(key));
}

/** Reads tools in the format of OpenAI's two APIs, Anthropic, Bedrock, Gemini or Cohere. Any other counts as its JSON. */
export function tallyTools(tools: readonly unknown[], params: Fields | undefined, billing: Billing): Tally {
  const tally = newTally();
  for (const tool of tools) {
    if (!isFields(tool)) continue;
    const declarations = tool.functionDeclarations ?? tool.function_declarations;
    if (Array.isArray(declarations)) for (const declaration of declarations) addTool(tally, declaration, billing);
    else if (!isProviderTool(tool)) addTool(tally, tool.function ?? tool.toolSpec ?? tool.custom ?? tool, billing);
  }
  if (tally.texts.length > 0) tally.framing += preamble(tools, params, billing);
  return tally;
}

export function tallySentTools({ params, boundTools }: Target, billing: Billing): Tally {
  const tools = toolsIn(params) ?? (Array.isArray(boundTools) ? toolSchemas(boundTools) : []);
  return tallyTools(tools, params, billing);
}

function addTool(tally: Tally, tool: unknown, billing: Billing): void {
  // A deferred tool stays out of the prompt until the model searches for it.
  if (!isFields(tool) || tool.defer_loading === true) return;
  if (typeof tool.name !== 'string') {
    tallyJson(tally, tool, SPACED);
    return;
  }
  addText(tally, tool.name, billing.perTool);
  addText(tally, tool.description, COMMENT);
  const schema =
    tool.parameters ??
    tool.input_schema ??
    tool.parametersJsonSchema ??
    fieldsOf(tool.inputSchema)?.json ??
    tool.inputSchema;
  // Cohere lists the parameters in a form of its own.
  if (schema === undefined) tallyJson(tally, tool.parameterDefinitions ?? tool.parameter_definitions, SPACED);
  else if (billing.toolStyle === 'json') tallyJson(tally, schema, SPACED);
  else tallyDeclaration(tally, schema);
}

function preamble(tools: readonly unknown[], params: Fields | undefined, billing: Billing): number {
  const { toolPreamble, forcedToolPreamble, responsesToolPreamble } = billing;
  if (forcedToolPreamble !== undefined && isForced(params)) return forcedToolPreamble;
  if (responsesToolPreamble === undefined) return toolPreamble;
  const sent = params?.tools;
  return (Array.isArray(sent) ? sent : tools).some(isResponsesTool) ? responsesToolPreamble : toolPreamble;
}

function isForced(params: Fields | undefined): boolean {
  const choice = params?.tool_choice ?? fieldsOf(params?.toolConfig)?.toolChoice;
  // Bedrock gives the kind as the choice's one key.
  const kind = isFields(choice) ? (choice.type ?? Object.keys(choice)[0]) : choice;
  return typeof kind === 'string' && kind !== 'auto' && kind !== 'none';
}

/** Chat Completions nests the name under `function`. */
function isResponsesTool(tool: unknown): boolean {
  return isFields(tool) && tool.type === 'function' && tool.function === undefined;
}
