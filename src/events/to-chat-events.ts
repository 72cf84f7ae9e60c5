import { PageText } from './page-text.ts';
import { type ChatEvent, PROTOCOL_VERSION } from './protocol.ts';
import type { StreamSources } from './sources.ts';
import { SOURCES, type TracedStream } from './traced-stream.ts';

export interface ChatEventOptions {
  /** Passes on the model's reasoning and commentary. Default false. */
  reasoning?: boolean;
  /** Sends the request's `stats` with the `end` event. */
  stats?: boolean;
}

const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };

/** Turns a traced stream of any shape into chat events. It never throws: a failure is the last event. */
export function toChatEvents(
  stream: TracedStream<unknown>,
  options: ChatEventOptions = {},
): AsyncIterableIterator<ChatEvent> {
  const sources = (stream as { [SOURCES]?: StreamSources })[SOURCES];
  if (!sources) throw new TypeError('Chat events are made from the stream that traceStream returns');
  const events = generate(stream, sources, options);
  return {
    next: () => events.next(),
    // A generator would finish a pending read first, and the model would run on for a client that has left.
    async return() {
      stream.return().catch(() => {});
      void events.return();
      return DONE;
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

async function* generate(
  stream: TracedStream<unknown>,
  sources: StreamSources,
  options: ChatEventOptions,
): AsyncGenerator<ChatEvent, void> {
  const page = new PageText(sources);
  const take = (): ChatEvent[] => page.events.splice(0).filter(({ type }) => options.reasoning || type !== 'reasoning');
  const attempt = (action: () => void): void => {
    try {
      action();
    } catch {
      sources.warn('a chunk could not be turned into chat events, and was left out');
    }
  };
  yield { type: 'start', version: PROTOCOL_VERSION, requestId: stream.requestId, traceId: stream.traceId };

  try {
    for (let next = await stream.next(); !next.done; next = await stream.next()) {
      attempt(() => page.read(next.value));
      for (const event of take()) yield event;
    }
  } catch {
    // The stream's `stats` say how it ended.
  }
  const stats = await stream.stats;
  const { status } = stats;
  attempt(() => page.end(status.startsWith('completed')));
  yield* take();
  if (status.startsWith('completed') && page.text === '') {
    sources.warn(
      'a stream completed with nothing to send as chat events: give traceStream a getText that reads its chunks',
    );
  }
  if (status === 'error') yield { type: 'error', code: 'failed' };
  else yield { type: 'end', status, ...(options.stats && { stats }) };
}
