import { type Fields, fieldsOf, isFields } from '../../../fields.ts';
import { hasVisibleText } from '../../../record/text/visible.ts';
import { messageText } from './message-text.ts';
import { asMessage } from './read-value.ts';
import { roleOf } from './roles.ts';

/** What a final state does not say of itself: which of it is from this run. */
export interface StateHistory {
  /** The states that the run began with, such as its input and its checkpoint. */
  before: readonly unknown[];
  /** Whether this run wrote the text, although it may have been there before too. */
  wasWritten(text: string): boolean;
  returnsDirect(toolMessage: Fields): boolean;
}

/** The reply that a run added to a graph's state: its last message, or else its `answer` or `structuredResponse`. */
export function finalReply(state: unknown, history: StateHistory): string | undefined {
  const ifNew = (text: string | undefined, isIn: (earlier: Fields) => boolean): string | undefined => {
    if (text === undefined || !hasVisibleText(text)) return undefined;
    const isOld = history.before.some((earlier) => isIn(fieldsIn(earlier)));
    return !isOld || history.wasWritten(text) ? text : undefined;
  };
  const fields = fieldsIn(state);
  const messages = messagesOf(fields);
  const last = asMessage(messages.at(-1));
  const answer = textOf(fields.answer, history);
  const json = jsonOf(fields);
  // An agent gives a structured response as a tool's result, and then closes its messages with a note to itself.
  const isNote = json !== undefined && asMessage(messages.at(-2))?.content === json;
  return (
    ifNew(isNote ? undefined : textOf(last, history), (earlier) =>
      messagesOf(earlier).some((message) => isSameMessage(asMessage(message), last)),
    ) ??
    ifNew(answer, (earlier) => textOf(earlier.answer, history) === answer) ??
    ifNew(json, (earlier) => jsonOf(earlier) === json)
  );
}

/** The fields that a reply is taken from, after a node's update. Reducers are not known, so the latest write stands. */
export function withUpdate(state: unknown, update: unknown): Fields {
  const next = { ...fieldsIn(state) };
  const { messages, answer, structuredResponse } = fieldsOf(update) ?? {};
  if (answer !== undefined) next.answer = answer;
  if (structuredResponse !== undefined) next.structuredResponse = structuredResponse;
  if (messages !== undefined && !removesOthers(messagesOf({ messages }), messagesOf(next).at(-1)))
    next.messages = messages;
  return next;
}

/** Whether the update only trims the history before the `last` message. */
function removesOthers(update: unknown[], last: unknown): boolean {
  const lastId = asMessage(last)?.id;
  const removesAnother = (message: Fields | undefined): boolean =>
    (message?.type === 'remove' || message?.content === undefined) &&
    typeof message?.id === 'string' &&
    message.id !== lastId &&
    message.id !== '__remove_all__';
  return lastId !== undefined && update.length > 0 && update.map(asMessage).every(removesAnother);
}

/** A state may be just a list of messages, one message or a string. */
function fieldsIn(state: unknown): Fields {
  if (!isFields(state)) return { answer: state };
  return Array.isArray(state) || roleOf(state) ? { messages: state } : state;
}

function messagesOf({ messages }: Fields): unknown[] {
  return Array.isArray(messages) ? messages : [messages];
}

function jsonOf({ structuredResponse }: Fields): string | undefined {
  return isFields(structuredResponse) ? JSON.stringify(structuredResponse) : undefined;
}

/** A message in a graph's input gets its id only when it enters the state. */
function isSameMessage(earlier: Fields | undefined, message: Fields | undefined): boolean {
  if (!earlier || !message) return false;
  return earlier.id && message.id
    ? earlier.id === message.id
    : messageText(earlier).answer === messageText(message).answer;
}

function textOf(value: unknown, history: StateHistory): string | undefined {
  if (typeof value === 'string') return value;
  if (!isFields(value)) return undefined;
  const role = roleOf(value);
  if (role !== 'assistant' && !(role === 'tool' && history.returnsDirect(value))) return undefined;
  const { answer, calledTool } = messageText(value);
  return calledTool ? undefined : answer;
}
