import { createParser } from 'eventsource-parser';
import { type ChatEvent, PROTOCOL_VERSION } from './protocol.ts';
import { IS_REMOTE } from './traced-stream.ts';

/** Bounds the memory that a peer can take by never ending an event. */
const MAX_EVENT_CHARACTERS = 2 ** 24;
const TYPES: ChatEvent['type'][] = ['start', 'text', 'reasoning', 'tool', 'end', 'error'];

/**
 * The chat events in a response. The last is always `end` or `error`: a bad status, a lost connection and an
 * unknown version all read as `error`. Aborting the `fetch` throws, as it does for any body.
 */
export function readChatEvents(response: Response): AsyncIterableIterator<ChatEvent> {
  const reader = response.body?.getReader();
  let isStopped = false;

  function stop(): void {
    isStopped = true;
    reader?.cancel().catch(() => {});
  }

  async function* read(): AsyncGenerator<ChatEvent, void> {
    try {
      if (!response.ok || !reader) return yield { type: 'error', code: 'failed' };
      let hasStarted = false;
      for await (const data of messagesOf(reader)) {
        const event = parseEvent(data, hasStarted);
        if (!event) continue;
        hasStarted = true;
        yield event;
        if (event.type === 'end' || event.type === 'error') return;
      }
      if (!isStopped) yield { type: 'error', code: 'cut_short' };
    } finally {
      stop();
    }
  }

  const events = read();
  return {
    ...{ [IS_REMOTE]: true },
    [Symbol.asyncIterator]() {
      return this;
    },
    next: () => events.next(),
    // A generator's own `return` would queue behind a pending read, and leave the server working for nobody.
    return() {
      stop();
      return events.return();
    },
  };
}

/** The data of each server-sent event, until the body ends or breaks. */
async function* messagesOf(reader: ReadableStreamDefaultReader<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  const messages: string[] = [];
  let isOverLimit = false;
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARACTERS,
    onEvent: ({ data }) => messages.push(data),
    onError: ({ type }) => {
      isOverLimit ||= type === 'max-buffer-size-exceeded';
    },
  });
  while (!isOverLimit) {
    const result = await reader.read().catch((error: unknown) => {
      // This is how `fetch` reports a lost connection. Anything else is the caller's own abort.
      if (!(error instanceof TypeError)) throw error;
    });
    if (!result || result.done) return;
    parser.feed(decoder.decode(result.value, { stream: true }));
    yield* messages.splice(0);
  }
}

/** Gives nothing for a type that we do not know, so that a version can gain types. */
function parseEvent(data: string, hasStarted: boolean): ChatEvent | undefined {
  try {
    const event = JSON.parse(data) as ChatEvent;
    const isOurs = hasStarted || (event.type === 'start' && event.version === PROTOCOL_VERSION);
    const lacksText = (event.type === 'text' || event.type === 'reasoning') && typeof event.text !== 'string';
    if (isOurs && !lacksText) return TYPES.includes(event.type) ? event : undefined;
  } catch {
    // Not JSON, or not an object.
  }
  return { type: 'error', code: 'unsupported' };
}
