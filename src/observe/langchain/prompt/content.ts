import type { Attributes } from '@opentelemetry/api';
import { GEN_AI } from '../../../attributes.ts';
import { type Fields, fieldsOf, parseJson, stringOf } from '../../../fields.ts';
import type { Redact } from '../../../options.ts';
import { meaningOf } from '../decode/finish-reasons.ts';
import { messageText } from '../decode/message-text.ts';
import { roleOf } from '../decode/roles.ts';

/** Characters of content in each of the two attributes. */
export const MAX_CONTENT = 16_000;
const MAX_MESSAGES = 100;
const MAX_TOOL_CALLS = 20;

interface Reply {
  message: Fields;
  finishReason: string | undefined;
}

/** A call's messages in the GenAI convention's format. Throws if `redact` fails on any text. */
export function contentAttributes(
  prompt: readonly unknown[],
  reply: Reply | undefined,
  redact: Redact = (text) => text,
): Attributes {
  return {
    [GEN_AI.inputMessages]: JSON.stringify(formatAll(prompt, redact)),
    [GEN_AI.outputMessages]:
      reply &&
      JSON.stringify(
        formatAll([reply.message], redact).map((message) => ({ ...message, finish_reason: finishOf(reply) })),
      ),
  };
}

/** Gemini, Ollama and the Responses API end a reply in the same way whether or not it calls a tool. */
function finishOf({ message, finishReason }: Reply): string | undefined {
  const meaning = finishReason && meaningOf(finishReason);
  const callsTool = Array.isArray(message.tool_calls) && message.tool_calls.length > 0;
  return callsTool && (meaning ?? 'stop') === 'stop' ? 'tool_call' : meaning;
}

/** The newest messages are kept first, since they say what the call was about. */
function formatAll(messages: readonly unknown[], redact: Redact): Fields[] {
  let room = MAX_CONTENT;
  // Text is cut after `redact`, so that no cut hides a secret from its patterns.
  const fit = (text: string): string => {
    const safe: unknown = redact(text);
    if (typeof safe !== 'string') throw new TypeError('redact must return a string');
    const kept = safe.length > room ? `${safe.slice(0, room)}…` : safe;
    room = Math.max(0, room - kept.length);
    return kept;
  };
  const formatted: Fields[] = [];
  for (const message of messages.slice(-MAX_MESSAGES).reverse()) {
    if (room > 0) formatted.unshift(format(fieldsOf(message) ?? { role: 'user', content: message }, fit));
  }
  return formatted;
}

function format(message: Fields, fit: Redact): Fields {
  const role = roleOf(message) ?? 'user';
  const { answer } = messageText({ content: message.content });
  const parts: Fields[] = [];
  if (role === 'tool')
    parts.push({ type: 'tool_call_response', id: stringOf(message.tool_call_id), response: fit(answer) });
  else if (answer) parts.push({ type: 'text', content: fit(answer) });
  const calls = Array.isArray(message.tool_calls) ? message.tool_calls.slice(0, MAX_TOOL_CALLS) : [];
  for (const { id, name, args } of calls)
    parts.push({ type: 'tool_call', id, name, arguments: parsedIfWhole(fit(JSON.stringify(args ?? {}))) });
  return { role, parts };
}

/** Arguments that were cut short, or that `redact` broke, stay text. */
function parsedIfWhole(json: string): unknown {
  return parseJson(json) ?? json;
}
