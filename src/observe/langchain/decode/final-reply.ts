import { type Fields, fieldsOf, isFields } from '../../../fields.ts';
import { hasVisibleText } from '../../../record/text/visible.ts';
import { messageText } from './message-text.ts';
import { asMessage } from './read-value.ts';
import { roleOf } from './roles.ts';

/** What only somebody who watched the graph run can know of its state. */
export interface StateHistory {
  /** Whether this run added the text. The rest came with the input, or from an earlier turn. */
  isNew(text: string): boolean;
  isNewObject(object: Fields): boolean;
  returnsDirect(toolMessage: Fields): boolean;
}

/** The reply in a graph's final state: its last message, or else its `answer` or `structuredResponse`. */
export function finalReply(state: unknown, history: StateHistory): string | undefined {
  const ifNew = (value: unknown): string | undefined => {
    const text = textOf(value, history);
    return text !== undefined && hasVisibleText(text) && history.isNew(text) ? text : undefined;
  };
  if (!isFields(state) || roleOf(state)) return ifNew(state);
  const { answer, messages = Array.isArray(state) ? state : undefined } = state;
  const structured = fieldsOf(state.structuredResponse);
  const json = structured && JSON.stringify(structured);
  // An agent that answers with a structured response closes its messages with a note to itself.
  if (structured && history.isNewObject(structured)) return json;
  const last = Array.isArray(messages) ? messages.at(-1) : messages;
  return ifNew(asMessage(last)) ?? ifNew(answer) ?? json;
}

function textOf(value: unknown, history: StateHistory): string | undefined {
  if (typeof value === 'string') return value;
  if (!isFields(value)) return undefined;
  const role = roleOf(value);
  if (role !== 'assistant' && !(role === 'tool' && history.returnsDirect(value))) return undefined;
  const { answer, calledTool } = messageText(value);
  return calledTool ? undefined : answer;
}
