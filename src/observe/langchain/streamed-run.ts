import type { Context } from '@opentelemetry/api';
import { guarded } from '../../emit/diagnostics.ts';
import type { Pace } from '../../record/request-record.ts';
import { ABANDONED, COMPLETED, type Outcome } from '../../record/runs.ts';
import { closeOutlet, endOnAbort } from '../follow.ts';
import { FollowedStream, type Step } from '../followed-stream.ts';
import { errorOutcome } from '../outcome.ts';
import { activeContext, type Scope, within } from '../scope.ts';
import { StreamWatch } from '../stream-watch.ts';
import { handsOver, watchOutput } from './start.ts';

/** A run that is a generator. It starts at the first read, in the context that the generator was made in. */
export abstract class StreamedRun extends FollowedStream {
  protected scope: Scope | undefined;
  protected readonly context: Context = activeContext();
  private readonly signal: AbortSignal | undefined;
  private hasBegun = false;
  private pace: Pace = 'working';
  /** Set where the application reads the generator itself, as it does `transform`'s. */
  private watchOfOwn: StreamWatch | undefined;

  constructor(source: AsyncGenerator, signal: AbortSignal | undefined) {
    super(source);
    this.signal = signal;
  }

  protected abstract start(): Scope | undefined;

  /** False where no read after the first starts any work. */
  protected get startsWorkLater(): boolean {
    return true;
  }

  /** False where the framework reads the generator, and returns a result only at its end. */
  protected get isReadByCaller(): boolean {
    return true;
  }

  /** False where it runs on whether or not it is read. */
  protected get rests(): boolean {
    return true;
  }

  next(value?: unknown): Promise<Step> {
    const isFirst = !this.hasBegun;
    if (isFirst) this.begin();
    const { scope, source } = this;
    if (!scope) return source.next(value);
    if (!isFirst) {
      this.setPace('working');
      this.watchOfOwn?.asked();
    }
    return this.watch(isFirst || this.startsWorkLater ? within(scope, () => source.next(value)) : source.next(value));
  }

  protected yielded(chunk: unknown): void {
    this.setPace('at rest');
    this.read(chunk);
    this.watchOfOwn?.got({ done: false, value: chunk });
  }

  /** Comes after the change of pace, so that the record's clock already stands at the chunk's arrival. */
  protected read(_chunk: unknown): void {}

  protected finished(): void {
    this.end(COMPLETED);
  }

  protected failed(error: unknown): void {
    const outcome = errorOutcome(error, this.signal);
    this.end(outcome);
    if (outcome.bySignal && this.scope) closeOutlet(this.scope, outcome);
  }

  protected left(): void {
    this.end(ABANDONED);
  }

  protected setPace(pace: Pace): void {
    if (pace === this.pace) return;
    this.pace = pace;
    const request = this.scope?.request;
    if (this.rests && request?.isMeasured) request.record.paceChanged((this.scope as Scope).id, pace);
  }

  protected end(outcome: Outcome): void {
    this.hasBegun = true;
    this.scope?.end(outcome);
    this.watchOfOwn?.close(outcome);
  }

  private begin(): void {
    this.hasBegun = true;
    guarded('starting a run', () => {
      const scope = this.start();
      this.scope = scope;
      if (!scope) return;
      // The reader of a root's stream knows the signal too, and a listener costs as much as a span.
      if (this.rests || (scope.parent && this.isReadByCaller)) endOnAbort(scope, this.signal);
      if (!handsOver(scope) || scope.outlet || !this.isReadByCaller) return;
      this.watchOfOwn = new StreamWatch();
      this.watchOfOwn.isWatched = true;
      watchOutput(scope, this.watchOfOwn, this.signal);
      this.watchOfOwn.opened();
      this.watchOfOwn.asked();
    });
  }
}
