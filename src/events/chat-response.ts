import { type ChatEventOptions, toChatEvents } from './to-chat-events.ts';
import type { TracedStream } from './traced-stream.ts';

export interface ServeOptions extends ChatEventOptions {
  /** Added to the response's headers, or put in place of ours. */
  headers?: Record<string, string>;
  /** After this much silence a comment is sent, so that proxies keep the connection. Default 15 s; 0 sends none. */
  keepAliveMs?: number;
}

const SSE_HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  // Compression buffers, and `no-transform` asks for none.
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
  'x-content-type-options': 'nosniff',
};

export function sseHeaders(options: ServeOptions): Headers {
  const headers = new Headers(SSE_HEADERS);
  for (const [name, value] of Object.entries(options.headers ?? {})) headers.set(name, value);
  return headers;
}

/** Reads the traced stream only as fast as it is read itself. Cancelling it stops the traced stream. */
export function sseBody(stream: TracedStream<unknown>, options: ServeOptions): ReadableStream<Uint8Array> {
  const { keepAliveMs = 15_000 } = options;
  const events = toChatEvents(stream, options);
  const encoder = new TextEncoder();
  let keepAlive: ReturnType<typeof setInterval> | undefined;
  let isCancelled = false;

  return new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        if (keepAliveMs > 0) {
          keepAlive = setInterval(() => {
            if (controller.desiredSize === 0) controller.enqueue(encoder.encode(':\n\n'));
          }, keepAliveMs);
          // Outside Node a timer is a number.
          keepAlive.unref?.();
        }
        const next = await events.next().finally(() => clearInterval(keepAlive));
        if (isCancelled) return;
        if (next.done) controller.close();
        // JSON has no raw line break, so no text can end its frame or begin another.
        else controller.enqueue(encoder.encode(`data: ${JSON.stringify(next.value)}\n\n`));
      },
      async cancel() {
        isCancelled = true;
        clearInterval(keepAlive);
        await events.return?.();
      },
    },
    { highWaterMark: 0 },
  );
}

/** A traced stream as server-sent chat events, for servers whose handlers return a web `Response`. */
export function chatResponse(stream: TracedStream<unknown>, options: ServeOptions = {}): Response {
  return new Response(sseBody(stream, options), { headers: sseHeaders(options) });
}
