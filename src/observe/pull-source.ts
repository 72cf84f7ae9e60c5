export interface Puller<Chunk> {
  next(): Promise<IteratorResult<Chunk, unknown> | ReadableStreamReadResult<Chunk>>;
  stop(reason: unknown): Promise<unknown>;
}

/** The arguments of a web stream that asks for a chunk only when it is read, so that a pull is a hand-over. */
export function pulling<Chunk>(puller: Puller<Chunk>): [UnderlyingDefaultSource<Chunk>, QueuingStrategy<Chunk>] {
  let isCancelled = false;
  const source: UnderlyingDefaultSource<Chunk> = {
    async pull(controller) {
      const result = await puller.next();
      if (isCancelled) return;
      if (result.done) controller.close();
      else controller.enqueue(result.value);
    },
    async cancel(reason) {
      isCancelled = true;
      await puller.stop(reason);
    },
  };
  return [source, { highWaterMark: 0 }];
}
