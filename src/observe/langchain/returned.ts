import { type Fields, fieldsOf } from '../../fields.ts';
import type { Returned } from '../../record/finished.ts';
import { BARE, isForUser, MESSAGES } from '../../record/passage.ts';
import type { RunId } from '../../record/runs.ts';
import { hasVisibleText } from '../../record/text/visible.ts';
import type { Writing } from '../../record/writings.ts';
import type { LiveRequest } from '../live-request.ts';
import { finalReply } from './decode/final-reply.ts';
import { messageText } from './decode/message-text.ts';
import { readValue } from './decode/read-value.ts';
import { STATE } from './hand-over.ts';
import { replyOf, replyParsedInto, reportIn } from './sources.ts';

/** Tells the record which texts a node's update holds. What no call wrote, and might be the reply, is the node's own. */
export function nodeReturned(request: LiveRequest, id: RunId, update: unknown, input: unknown): void {
  const state = fieldsOf(input);
  const isOld = (value: unknown, field: string): boolean => {
    const messages = state?.messages;
    if (field === MESSAGES) return Array.isArray(messages) && messages.slice(-16).includes(value);
    return state?.[field] === value && passesStateOn(fieldsOf(update), state);
  };
  tell(request, id, update, (text, value, field, kind) =>
    isForUser(field) && hasVisibleText(text) && !isOld(value, field)
      ? request.record.runWrote(id, kind, text)
      : undefined,
  );
}

/**
 * Tells the record which texts a graph's final state holds. What nobody wrote came with the input or a checkpoint,
 * unless it is this turn's reply: one that waited for approval, or that a node changed in place.
 */
export function graphReturned(request: LiveRequest, id: RunId, state: unknown, before: unknown[]): void {
  const history = { before, wasWritten: () => false, returnsDirect: () => false };
  tell(request, id, state, (text, _value, field, kind) =>
    (field === MESSAGES || field === 'answer') && text === finalReply(state, history)
      ? request.record.runWrote(id, kind, text)
      : undefined,
  );
}

type Adopt = (text: string, value: unknown, field: string, kind: Writing['kind']) => Writing | undefined;

function tell(request: LiveRequest, id: RunId, value: unknown, adopt: Adopt): void {
  const { record } = request;
  const returned: Returned[] = [];
  const add = (writing: Writing | undefined, field: string): void => {
    if (writing) returned.push({ writing, field });
  };
  readValue(value, {
    string: (text, field) => add(record.writings.ofWhole(text) ?? adopt(text, text, field, 'canned'), field),
    message(message, role, field, isLast) {
      if (role === 'user') return add(reportIn(request, message, field), field);
      const reply = replyOf(request, message);
      if (role === 'system' || (reply?.said.calledTool && !reply.run.details.structured)) return;
      const { answer, calledTool } = messageText(message);
      if (calledTool) return;
      const known = record.writings.ofWhole(answer, reply ?? replyOf(request, message.id));
      add(known ?? (isLast ? adopt(answer, message, field, role === 'tool' ? 'tool' : 'canned') : undefined), field);
    },
    object: (object, field) => add(replyParsedInto(request, object), field === BARE ? STATE : field),
  });
  if (returned.length > 0 || record.run(id).kind === 'graph') record.runGave(id, { returned });
}

/** A subgraph, or a node that spreads the state into its update, returns fields that it did not write. */
function passesStateOn(update: Fields | undefined, state: Fields | undefined): boolean {
  const keys = Object.keys(state ?? {});
  return keys.length > 1 && update !== undefined && keys.every((key) => key in update);
}
