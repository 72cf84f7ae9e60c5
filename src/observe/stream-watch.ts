import { reportFault } from '../emit/diagnostics.ts';
import type { Reader, RequestRecord } from '../record/request-record.ts';
import { ABANDONED, COMPLETED, isCutShort, type Outcome, type Run } from '../record/runs.ts';
import { errorOutcome, signalOutcome } from './outcome.ts';
import type { Outlet, Scope } from './scope.ts';

/** A read that takes longer than this found nothing queued. */
const STARVED_MS = 1;

type Produced = IteratorResult<unknown> | { error: unknown };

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
  /** Opening the stream counts as waiting for it. */
  private isOpening = true;
  private pendingReads = 0;
  /** What its producer has made, and its reader has yet to ask for. */
  private unread: Produced[] | undefined;
  private askedAt = 0;
  /** The producer has just read the clock, to time its chunk. */
  private isClockFresh = false;
  private reader: Reader | undefined;

  /** The object whose own chunks the stream passes on, one for one, if there is such a thing. */
  producer: object | undefined;

  constructor(producer?: object) {
    this.producer = producer;
  }

  /** Its producer says what it makes, which spares a promise for each read. */
  get isFed(): boolean {
    return this.unread !== undefined;
  }

  get isAsked(): boolean {
    return this.pendingReads > 0;
  }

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
    this.isOpening = false;
    this.recount();
  }

  withdrawn(): void {
    this.pendingReads--;
    this.recount();
  }

  startFeeding(): void {
    this.unread = [];
  }

  feed(produced: Produced): void {
    const { unread } = this;
    if (!unread || this.outcome) return;
    // A stream that fails drops what it had queued.
    if ('error' in produced) unread.length = 0;
    this.isClockFresh = true;
    if (this.pendingReads > 0) this.deliver(produced);
    else unread.push(produced);
    this.isClockFresh = false;
  }

  asked(): void {
    this.pendingReads++;
    const ready = this.unread?.shift();
    if (!ready) this.recount();
    this.askedAt = ready ? Infinity : (this.attached?.record.lastActivity ?? 0);
    if (ready) this.deliver(ready);
  }

  readonly got = (step: IteratorResult<unknown>): void => {
    if (step?.done) {
      this.close(COMPLETED);
      return;
    }
    this.withdrawn();
    const { attached } = this;
    if (!attached?.reading.read || attached.scope.request?.hasEnded !== false) return;
    const { record, reading } = attached;
    const waitedMs = Math.max(record.lastActivity - this.askedAt, 0);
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

  private deliver(produced: Produced): void {
    if ('error' in produced) this.failed(produced.error);
    else this.got(produced);
  }

  /** The stream outlives the request. */
  private detach(outcome: Outcome): void {
    this.outcome = outcome;
    this.recount();
    this.attached = undefined;
    this.producer = undefined;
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
    const reader = this.outcome ? undefined : this.isOpening || this.pendingReads > 0 ? waiting : holding;
    attached.record.readerChanged(this.reader, reader, this.isClockFresh);
    this.reader = reader;
  }
}
