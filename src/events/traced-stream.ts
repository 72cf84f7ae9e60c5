import type { Stats } from '../stats.ts';

/** Leads from a traced stream to the runs behind it, also in another copy of this package. */
export const SOURCES: unique symbol = Symbol.for('first-text sources');

/** A web stream and an async iterator, like LangChain's own. */
export interface TracedStream<Chunk> extends ReadableStream<Chunk> {
  /** Settles when this stream ends. It never rejects. */
  readonly stats: Promise<Stats>;
  readonly requestId: string;
  /** `null` where no SDK is registered. */
  readonly traceId: string | null;
  next(): Promise<IteratorResult<Chunk>>;
  return(): Promise<IteratorResult<Chunk>>;
  throw(error: unknown): Promise<IteratorResult<Chunk>>;
  [Symbol.asyncIterator](): this;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Marks a source whose reads wait on another process, and so are IO. */
export const IS_REMOTE: unique symbol = Symbol.for('first-text remote');
