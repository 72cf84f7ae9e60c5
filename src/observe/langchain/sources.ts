import type { Fields } from '../../fields.ts';
import { MESSAGES } from '../../record/passage.ts';
import type { Writing } from '../../record/writings.ts';
import type { LiveRequest } from '../live-request.ts';
import { messageText } from './decode/message-text.ts';
import type { Source } from './decode/read-chunk.ts';
import { hasValue } from './decode/read-value.ts';

/** The reply that this very object, run id or message id belongs to. */
export function replyOf({ calls, record }: LiveRequest, key: unknown): Writing | undefined {
  const id = calls.get(key);
  return id === undefined ? undefined : record.writingOf(id);
}

/** The reply that a model's chunk in an envelope is a piece of. A graph's envelope names no run. */
export function replyOfChunk(request: LiveRequest, message: Fields, { key }: Source): Writing | undefined {
  const known = replyOf(request, key);
  if (known) return known;
  const reply = replyOf(request, message) ?? replyOf(request, message.id);
  if (reply && typeof key === 'object') request.calls.set(key, reply.run.id);
  return reply;
}

/** The reply whose JSON was parsed into `object`. */
export function replyParsedInto({ record }: LiveRequest, object: Fields): Writing | undefined {
  return record.writings.recent(({ kind, run, said }) => {
    if (kind !== 'reply' || !said.valueKey || !hasValue(object[said.valueKey])) return false;
    // A tool's arguments often end up in the state, but only structured output is the call's own result.
    return run.details.structured || said.isJson || !('messages' in object);
  });
}

/** The reply that an agent passes on as a user's message under its own name. */
export function reportIn(request: LiveRequest, message: Fields, field: string): Writing | undefined {
  return field === MESSAGES && message.name ? request.record.writings.ofWhole(messageText(message).answer) : undefined;
}
