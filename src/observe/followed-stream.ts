import { reportFault } from '../emit/diagnostics.ts';

export type Step = IteratorResult<unknown>;

/**
 * Passes an async generator on untouched, with the same promises, and tells a subclass what goes by. Written by hand: a
 * generator of our own would cost three times as much for each chunk, and delay it.
 */
export abstract class FollowedStream implements AsyncGenerator {
  protected readonly source: AsyncGenerator;

  constructor(source: AsyncGenerator) {
    this.source = source;
  }

  abstract next(value?: unknown): Promise<Step>;
  protected abstract yielded(chunk: unknown): void;
  protected abstract finished(): void;
  protected abstract failed(error: unknown): void;
  /** Its reader has broken off. */
  protected abstract left(): void;

  return(value?: unknown): Promise<Step> {
    this.left();
    return this.source.return(value);
  }

  throw(error: unknown): Promise<Step> {
    this.left();
    return this.source.throw(error);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.return();
  }

  /** We are told of the step before whoever is given it, since our handler is attached first. */
  protected watch(step: Promise<Step>): Promise<Step> {
    step.then(this.onStep, this.onError);
    return step;
  }

  private readonly onStep = (step: Step): void => {
    try {
      if (step.done) this.finished();
      else this.yielded(step.value);
    } catch (error) {
      reportFault('following a stream', error);
    }
  };

  private readonly onError = (error: unknown): void => this.failed(error);
}

export function isGenerator(value: unknown): value is AsyncGenerator {
  const { next, return: leave } = (value ?? {}) as Partial<AsyncGenerator>;
  return typeof next === 'function' && typeof leave === 'function';
}
