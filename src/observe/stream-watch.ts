import { reportFault } from '../emit/diagnostics.ts';
import type { Reader, RequestRecord } from '../record/request-record.ts';
import { ABANDONED, COMPLETED, isCutShort, type Outcome, type Run } from '../record/runs.ts';
import { errorOutcome, signalOutcome } from './outcome.ts';
import type { Outlet, Scope } from './scope.ts';

/** A read that takes longer than this found nothing queued. */
const STARVED_MS = 1;

export interface Reading {
  /** Says what a chunk holds, given how long the reader waited for it. Absent where nobody would see the figures. */
  read: ((chunk: unknown, waitedMs: number) => void) | undefined;
  /** Names it in a diagnostic, should it throw. */
  readerName: string;
  /** Its reader is the last that we can see, and not code further inside the request. */
  isConsumer: boolean;
  signal: AbortSignal | undefined;
  onClose(outcome: Outcome): void;
}

/** Somebody reading the stream of one run. Its chunks are that run's hand-over. */
export class StreamWatch implements Outlet {
  /** False until we know that we will be told of the reads. */
  isWatched = false;
  isDirect = false;
  /** Its chunks come straight from another process, so reading it is IO. */
  isRemote = false;
  private outcome: Outcome | undefined;
  private attached: { scope: Scope; record: RequestRecord; run: Run; reading: Reading } | undefined;
  private wasAttached = false;
  /** Opening the stream counts as a read. */
  private pendingReads = 1;
  private askedAt = 0;
  private reader: Reader | undefined;

  get isFree(): boolean {
    return !this.wasAttached;
  }

  attach(scope: Scope, reading: Reading): void {
    const { request, run } = scope;
    this.wasAttached = true;
    if (!request || !run) return;
    scope.outlet = this;
    this.attached = { scope, record: request.record, run, reading };
    const { outcome } = this;
    // Its reader may have left before the run began.
    this.outcome = undefined;
    if (outcome) this.close(outcome);
    else this.recount();
  }

  opened(): void {
    this.pendingReads--;
    this.recount();
  }

  asked(): void {
    this.pendingReads++;
    this.recount();
    this.askedAt = this.attached?.record.lastActivity ?? 0;
  }

  readonly got = (step: IteratorResult<unknown>): void => {
    if (step?.done) {
      this.close(COMPLETED);
      return;
    }
    this.opened();
    const { attached } = this;
    if (!attached?.reading.read || attached.scope.request?.hasEnded !== false) return;
    const { record, reading } = attached;
    const waitedMs = record.lastActivity - this.askedAt;
    // A read that was already pending waits from here on.
    this.askedAt = record.lastActivity;
    if (waitedMs > STARVED_MS) record.consumerStarved();
    try {
      reading.read?.(step?.value, waitedMs);
    } catch (error) {
      reportFault(reading.readerName, error);
    }
  };

  readonly failed = (error: unknown): void => {
    this.close(this.producerCut() ?? errorOutcome(error, this.attached?.reading.signal));
  };

  cancelled(): void {
    this.close(this.producerCut() ?? signalOutcome(this.attached?.reading.signal) ?? ABANDONED);
  }

  /** We will not be told of the reads of a stream whose reader has not been taken yet. */
  unpatched(): void {
    const { attached } = this;
    if (this.isWatched || !attached) return;
    const { scope, record, run, reading } = attached;
    record.runGave(scope.id, { relay: 'unseen' });
    this.detach(COMPLETED);
    if (run.outcome) reading.onClose(run.outcome);
    else scope.onEnd(() => queueMicrotask(() => reading.onClose(run.outcome ?? ABANDONED)));
  }

  close(outcome: Outcome): void {
    if (this.outcome) return;
    const { attached } = this;
    this.detach(outcome);
    attached?.reading.onClose(outcome);
  }

  /** The stream outlives the request. */
  private detach(outcome: Outcome): void {
    this.outcome = outcome;
    this.recount();
    this.attached = undefined;
  }

  /** How the run that makes the stream was cut short. A wrapper's code may have recovered from an error, but not from an abort. */
  private producerCut(): Outcome | undefined {
    const run = this.attached?.run;
    const outcome = (run?.kind === 'wrapper' ? run.children.at(-1) : run)?.outcome;
    return (run?.kind === 'wrapper' ? outcome?.bySignal : isCutShort(outcome)) ? outcome : undefined;
  }

  private recount(): void {
    const { attached } = this;
    if (!attached) return;
    const waiting = this.isRemote ? 'waiting on io' : 'waiting';
    const holding = attached.reading.isConsumer ? 'consumer holding' : 'app holding';
    const reader = this.outcome ? undefined : this.pendingReads > 0 ? waiting : holding;
    attached.record.readerChanged(this.reader, reader);
    this.reader = reader;
  }
}
