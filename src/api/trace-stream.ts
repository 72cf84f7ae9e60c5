import { IS_REMOTE, SOURCES, type TracedStream } from '../events/traced-stream.ts';
import { HandOver } from '../observe/langchain/hand-over.ts';
import { ObservedSources } from '../observe/langchain/stream-sources.ts';
import { pulling } from '../observe/pull-source.ts';
import { within } from '../observe/scope.ts';
import { StreamWatch } from '../observe/stream-watch.ts';
import type { RequestOptions } from '../options.ts';
import { enclosing } from '../record/runs.ts';
import type { Stats } from '../stats.ts';
import { pauseThatGave } from './pause-io.ts';
import { Wrapper } from './wrapper.ts';

export type StreamStart<Chunk> = () => AsyncIterable<Chunk> | PromiseLike<AsyncIterable<Chunk>>;

const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };

/** Measures a request from now until its stream ends. The chunks are passed on untouched. */
export function traceStream<Chunk>(
  name: string,
  start: StreamStart<Chunk>,
  options: RequestOptions<NoInfer<Chunk>> = {},
): TracedStream<Chunk> {
  const wrapper = new Wrapper(name, options);
  const { scope, request } = wrapper;
  const { signal } = options;
  const getText = (options.getText as RequestOptions['getText']) ?? scope.parent?.holds?.getText;
  const watch = new StreamWatch();
  watch.isWatched = true;
  watch.attach(scope, {
    read: new HandOver(request, scope.id, getText).chunk,
    readerName: getText ? 'getText' : 'reading a chunk',
    // Inside another stream or a run, text reaches the user where that one hands it over.
    isConsumer: !enclosing(scope.parent, ({ holds }) => !holds),
    signal,
    onClose: (outcome) => scope.end(outcome),
  });
  wrapper.endOn(signal, (outcome) => watch.close(outcome));
  const sources = new ObservedSources(scope, request, getText);
  return new Stream(wrapper, sources, new Source(wrapper, start, watch, sources));
}

class Source<Chunk> {
  private iterator: AsyncIterator<Chunk> | undefined;
  private readonly opening: Promise<AsyncIterator<Chunk>>;
  private isOver = false;
  private readonly wrapper: Wrapper;
  private readonly watch: StreamWatch;

  constructor(wrapper: Wrapper, start: StreamStart<Chunk>, watch: StreamWatch, sources: ObservedSources) {
    this.wrapper = wrapper;
    this.watch = watch;
    this.opening = within(wrapper.scope, async () => {
      const started = start();
      // A stream may be a thenable too, and awaiting it would drain it.
      const iterable = Symbol.asyncIterator in started ? started : await started;
      this.iterator = iterable[Symbol.asyncIterator]();
      sources.opened(iterable);
      this.opened(iterable);
      return this.iterator;
    });
    // The error reaches the consumer at its first read.
    this.opening.catch(watch.failed);
  }

  next(): Promise<IteratorResult<Chunk>> {
    if (this.isOver) return Promise.resolve(DONE);
    this.watch.asked();
    const result = this.iterator ? this.pull() : this.opening.then(() => (this.isOver ? DONE : this.pull()));
    result.then(this.watch.got, this.watch.failed);
    return result;
  }

  async stop(): Promise<IteratorResult<Chunk>> {
    if (this.isOver) return DONE;
    this.isOver = true;
    this.watch.cancelled();
    const close = (): unknown => within(this.wrapper.scope, () => this.iterator?.return?.());
    // A consumer that leaves does not wait for a slow start, and has nobody to tell of its failure.
    if (this.iterator) await close();
    else this.opening.then(close).catch(() => {});
    return DONE;
  }

  /** A stream that comes straight from another process, by a pause or from `readChatEvents`, is IO while it is read. */
  private opened(stream: object): void {
    const { watch } = this;
    const { scope, request } = this.wrapper;
    const last = request.record.run(scope.id).children.at(-1);
    const pause = last && pauseThatGave(stream) === last.facts ? last : undefined;
    if (pause || IS_REMOTE in stream) {
      const upstream = { kind: pause?.facts.ioKind ?? 'other', from: pause?.start ?? request.record.now() };
      request.record.runGave(scope.id, { upstream });
      watch.isRemote = true;
    }
    watch.isDirect = 'ensureReader' in stream;
    watch.opened();
  }

  /** A generator's body runs in the context of whoever asks it for the next chunk. */
  private pull(): Promise<IteratorResult<Chunk>> {
    try {
      return Promise.resolve(within(this.wrapper.scope, this.ask));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  private readonly ask = (): Promise<IteratorResult<Chunk>> => (this.iterator as AsyncIterator<Chunk>).next();
}

/** `for await` goes straight to the source; a reader or a pipe goes through the web stream's own machinery. */
class Stream<Chunk> extends ReadableStream<Chunk> implements TracedStream<Chunk> {
  readonly [SOURCES]: ObservedSources;
  readonly #wrapper: Wrapper;
  readonly #source: Source<Chunk>;

  constructor(wrapper: Wrapper, sources: ObservedSources, source: Source<Chunk>) {
    super(...pulling(source));
    this[SOURCES] = sources;
    this.#wrapper = wrapper;
    this.#source = source;
  }

  get stats(): Promise<Stats> {
    return this.#wrapper.stats;
  }

  get requestId(): string {
    return this.#wrapper.request.trace.requestId;
  }

  get traceId(): string | null {
    return this.#wrapper.request.trace.traceId;
  }

  next(): Promise<IteratorResult<Chunk>> {
    return this.#source.next();
  }

  return(): Promise<IteratorResult<Chunk>> {
    return this.#source.stop();
  }

  async throw(error: unknown): Promise<never> {
    await this.#source.stop();
    throw error;
  }

  override [Symbol.asyncIterator](): this {
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#source.stop();
  }
}
