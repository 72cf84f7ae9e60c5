import type { Billing } from '../../../derive/tokens/billing.ts';
import { addText } from '../../../derive/tokens/tally.ts';
import { COMPACT, SPACED, tallyJson } from '../../../derive/tokens/tally-json.ts';
import { type Fields, isFields } from '../../../fields.ts';
import type { MessageTallies } from './tally-messages.ts';

/** Adds the input that a call's parameters bring, apart from tools: instructions, a response schema, thinking. */
export function tallyParams({ system, context }: MessageTallies, params: Fields, billing: Billing): void {
  addText(system, params.instructions, billing.perMessage);
  if (field(params.thinking, 'type') === 'enabled') context.framing += billing.thinkingPreamble ?? 0;

  if (billing.responseSchemaPreamble === undefined) return;
  const format =
    field(params.response_format, 'json_schema') ??
    field(params.text, 'format') ??
    field(params.output_config, 'format') ??
    params.output_format;
  if (!isFields(format) || !isFields(format.schema)) return;

  context.framing += billing.responseSchemaPreamble;
  addText(context, format.name);
  addText(context, format.description);
  if (billing.toolStyle === 'json') tallyJson(context, format.schema, SPACED);
  // OpenAI enforces these two while decoding, and does not bill them.
  else tallyJson(context, { ...format.schema, required: undefined, additionalProperties: undefined }, COMPACT);
}

function field(value: unknown, name: string): unknown {
  return isFields(value) ? value[name] : undefined;
}
