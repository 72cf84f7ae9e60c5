import { type ServeOptions, sseBody, sseHeaders } from './chat-response.ts';
import type { TracedStream } from './traced-stream.ts';

/** What we use of Node's `ServerResponse`, so that a page can import this entry point without Node's types. */
export interface NodeResponse {
  readonly destroyed: boolean;
  readonly headersSent: boolean;
  readonly writableEnded: boolean;
  setHeader(name: string, value: string): unknown;
  write(bytes: Uint8Array): boolean;
  end(): unknown;
  destroy(): unknown;
  on(event: 'close' | 'drain', listener: () => void): unknown;
}

/**
 * Writes a traced stream as server-sent chat events. Resolves when it is over or the client has left.
 * No failure of the stream or the connection makes it reject.
 */
export async function writeChatEvents(
  stream: TracedStream<unknown>,
  response: NodeResponse,
  options: ServeOptions = {},
): Promise<void> {
  const reader = sseBody(stream, options).getReader();
  let resume = (): void => {};

  function stop(): void {
    reader.cancel().catch(() => {});
    resume();
  }

  try {
    response.on('close', stop);
    response.on('drain', () => resume());
    if (!response.headersSent) for (const [name, value] of sseHeaders(options)) response.setHeader(name, value);
    while (!response.destroyed) {
      const { done, value } = await reader.read();
      // A write after the application ended the response would raise an error event that nobody handles.
      if (done || response.writableEnded || response.destroyed) break;
      if (!response.write(value)) await new Promise<void>((resolve) => (resume = resolve));
    }
    response.end();
  } catch {
    response.destroy();
  } finally {
    stop();
  }
}
