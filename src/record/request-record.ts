import type { MeasuredFrom } from '../attributes.ts';
import { Attempts, type Failure, type Response } from './attempts.ts';
import { CallClock } from './call-clock.ts';
import { Clock, type Instant } from './clock.ts';
import { Exit, type ExitHost } from './exit.ts';
import { type FinishedRecord, type Output, UNSEEN, type Unseen } from './finished.ts';
import type { IsUseful } from './passage.ts';
import {
  ABANDONED,
  type Account,
  accountOf,
  type Endpoint,
  FAILED_QUIETLY,
  isCutShort,
  type Outcome,
  type Run,
  type RunDetails,
  type RunId,
  type RunStart,
} from './runs.ts';
import { type MessageSink, Transcript } from './text/transcript.ts';
import { RECENT, type Writing, Writings } from './writings.ts';

export const MAX_RUNS = 50_000;

/** What somebody who reads a stream is doing: waiting for it, waiting for another process, or holding a chunk. */
export type Reader = 'waiting' | 'waiting on io' | 'consumer holding' | 'app holding';

/** `at rest`: nobody is asking it for a chunk. `starved`: it is waiting for its own input. */
export type Pace = 'working' | 'at rest' | 'starved';

interface Entry extends Writable<Run> {
  parent: Entry | undefined;
  children: Entry[];
  details: RunDetails;
  account: Account;
  callClock: CallClock | undefined;
  pace: Pace;
  isBilled: boolean;
  openChildren: number;
  failedChildren: Entry[] | undefined;
  writing: Writing | undefined;
  isWriter: boolean;
}
type Writable<Fields> = { -readonly [Key in keyof Fields]: Fields[Key] };

/**
 * The live record of one request. Observers tell it what happened through these methods, and nothing else changes it.
 * It keeps times, counts and short openings of text, and none of the application's values.
 */
export class RequestRecord {
  readonly #clock: Clock;
  readonly #runs: Entry[] = [];
  readonly #writings = new Writings();
  readonly #outputs = new Map<Run, Writable<Output> & { exit?: Exit | undefined }>();
  readonly #innerExits: Exit[] = [];
  readonly #exitHost: Writable<ExitHost>;
  readonly #measuredFrom: MeasuredFrom;
  readonly #onRunEnded: (run: Run) => void;
  #unseen: Unseen = 'nothing';
  #droppedRuns = 0;
  #openRuns = 0;
  #waiters = 0;
  #holders = 0;

  constructor(startTime: number, measuredFrom: MeasuredFrom, onRunEnded: (run: Run) => void) {
    this.#clock = new Clock(startTime);
    this.#measuredFrom = measuredFrom;
    this.#onRunEnded = onRunEnded;
    this.#exitHost = { clock: this.#clock, writings: this.#writings, isUseful: undefined };
  }

  // Runs

  /** `from` is for a run that shows only by its result, after it began. Undefined past the limit on runs. */
  runStarted(parentId: RunId | undefined, facts: RunStart, from?: Instant): Run | undefined {
    const clock = this.#clock;
    if (this.#runs.length >= MAX_RUNS) {
      this.#droppedRuns++;
      this.missed('runs');
      return undefined;
    }
    if (from) clock.rebillAsIo(from);
    const parent = parentId === undefined ? undefined : this.#entry(parentId);
    const { kind, name } = facts;
    const callClock = kind === 'model' ? new CallClock(clock) : undefined;
    const run: Entry = {
      id: this.#runs.length,
      kind,
      name,
      facts,
      details: {},
      parent,
      children: [],
      start: from ?? (parent ? clock.now() : clock.latest()),
      end: undefined,
      outcome: undefined,
      retriedAt: undefined,
      attempts: undefined,
      said: callClock && new Transcript(callClock),
      callClock,
      firstChunk: undefined,
      firstToken: undefined,
      account: accountOf({ kind, facts, parent }),
      pace: 'working',
      isBilled: false,
      openChildren: 0,
      failedChildren: undefined,
      writing: undefined,
      isWriter: false,
    };
    if (run.said) {
      run.writing = { kind: 'reply', run, said: run.said };
      this.#writings.epoch++;
    }
    if (kind === 'graph') clock.graphs++;
    if (facts.byCallbacks) this.missed('reads');
    this.#runs.push(run);
    this.#openRuns++;
    if (parent) this.#adopt(parent, run);
    this.#bill(run);
    return run;
  }

  runDescribed(id: RunId, details: RunDetails): void {
    const run = this.#entry(id);
    Object.assign(run.details, details);
    if (!details.usage) return;
    // A pause around a call, or a model that wraps another, would report the same tokens again.
    for (let outer = run.parent; outer; outer = outer.parent) outer.details.countedElsewhere = true;
  }

  paceChanged(id: RunId, pace: Pace): void {
    const run = this.#entry(id);
    if (run.end) return;
    this.#clock.advance();
    this.#setPace(run, pace);
    this.#bill(run);
  }

  /** A step of a streamed chain had only been waiting for the step before it. Its own time begins now. */
  runRestarted(id: RunId): void {
    const run = this.#entry(id);
    if (!run.end && run.parent) run.start = this.#clock.now();
  }

  runEnded(id: RunId, given: Outcome): void {
    const run = this.#entry(id);
    const outcome = run.details.failedQuietly && given.status === 'completed' ? FAILED_QUIETLY : given;
    if (run.openChildren > 0) this.#endChildren(run, outcome);
    if (run.end) return;
    const { parent } = run;
    run.said?.end();
    if (run.said) this.#announce(run);
    run.end = this.#clock.now();
    run.outcome = outcome;
    this.#openRuns--;
    this.#setPace(run, 'working');
    this.#bill(run);
    if (run.kind === 'graph') this.#clock.graphs--;
    if (parent) {
      parent.openChildren--;
      this.#bill(parent);
      if (outcome.status === 'error') parent.failedChildren = [...(parent.failedChildren?.slice(-63) ?? []), run];
    }
    this.#onRunEnded(run);
  }

  attemptBegan(id: RunId): void {
    const run = this.#entry(id);
    run.attempts ??= new Attempts();
    run.attempts.begin(this.#clock.now());
  }

  attemptFailed(id: RunId, failure: Failure): void {
    this.#entry(id).attempts?.fail(failure, this.#clock.now());
  }

  /** A call sent an HTTP request to its provider. False where that is not one of its attempts. */
  requestSent(id: RunId, endpoint: Endpoint): boolean {
    const run = this.#entry(id);
    if (run.firstChunk) return false;
    run.attempts ??= new Attempts();
    if (!run.attempts.send(this.#clock.now())) return false;
    run.details.endpoint = endpoint;
    return true;
  }

  connectionOpened(id: RunId, tookMs: number): void {
    const { attempts } = this.#entry(id);
    if (attempts) attempts.connectMs = (attempts.connectMs ?? 0) + tookMs;
  }

  responseCame(id: RunId, response: Response): void {
    this.#entry(id).attempts?.answer(response, this.#clock.now());
  }

  // Text

  /** A model call wrote what `read` finds in `piece`. `isChunk` is false for a reply that came whole. */
  modelWrote<Piece>(id: RunId, piece: Piece, read: (piece: Piece, sink: MessageSink) => void, isChunk: boolean): void {
    const call = this.#entry(id);
    if (call.end || !call.said) return;
    // A call that is at rest has just been paced, and that read the clock.
    if (isChunk && call.firstChunk && call.pace !== 'at rest') this.#clock.advance();
    if (isChunk) call.firstChunk ??= call.firstToken?.at ?? this.#clock.now();
    read(piece, call.said);
    if (!call.isWriter) this.#announce(call);
  }

  tokenCame(id: RunId, blank: boolean): void {
    const call = this.#entry(id);
    if (!call.end) call.firstToken ??= { at: this.#clock.now(), blank };
  }

  /** A run came up with `text`, whole, and not by streaming it from a model. */
  runWrote(id: RunId, kind: Writing['kind'], text: string): Writing {
    const said = new Transcript<Instant>(this.#clock);
    said.text(text);
    said.end();
    const writing = { kind, run: this.#entry(id), said };
    this.#writings.add(writing);
    return writing;
  }

  /** What a node or a graph returned, or how a boundary passed text on. */
  runGave(id: RunId, output: Omit<Output, 'exit'>): void {
    Object.assign(this.#outputOf(id), output);
  }

  /** The way out of this run, to be told of what leaves by it. */
  exitOf(id: RunId): Exit {
    const output = this.#outputOf(id);
    if (output.exit) return output.exit;
    output.exit = new Exit(this.#exitHost);
    if (id !== 0) this.#innerExits.push(output.exit);
    return output.exit;
  }

  // Readers and the request as a whole

  readerChanged(before: Reader | undefined, after: Reader | undefined, isClockFresh = false): void {
    if (!isClockFresh) this.#clock.advance();
    this.#count(before, -1);
    this.#count(after, 1);
  }

  /** The consumer had to wait for a chunk, so what it held before delayed nothing. */
  consumerStarved(): void {
    this.#clock.consumerStarved();
  }

  usefulnessAsked(isUseful: IsUseful): void {
    this.#exitHost.isUseful = isUseful;
  }

  requestEnded(outcome: Outcome): void {
    this.runEnded(0, outcome);
    for (const { exit } of this.#outputs.values()) exit?.end();
  }

  missed(unseen: Unseen): void {
    if (UNSEEN.indexOf(unseen) > UNSEEN.indexOf(this.#unseen)) this.#unseen = unseen;
  }

  /** Runs `action` with time standing at the latest activity. */
  atOnce(action: () => void): void {
    this.#clock.still(action);
  }

  // Questions

  run(id: RunId): Run {
    return this.#entry(id);
  }

  writingOf(callId: RunId): Writing | undefined {
    return this.#entry(callId).writing;
  }

  get writings(): Pick<Writings, 'openedBy' | 'ofWhole' | 'recent' | 'epoch'> {
    return this.#writings;
  }

  /** Whether a run has lately handed over a text that nobody here wrote, such as a remote graph's, which `piece` opens. */
  hasHandedOver(piece: string): boolean {
    return this.#innerExits.slice(-RECENT).some((exit) => exit.hasUnsourced(piece));
  }

  now(): Instant {
    return this.#clock.now();
  }

  get lastActivity(): number {
    return this.#clock.last;
  }

  get hasOpenRuns(): boolean {
    return this.#openRuns > 0;
  }

  /** Whether somebody is waiting for a stream's next chunk. */
  get isAwaited(): boolean {
    return this.#waiters > 0;
  }

  /** Whether somebody has a stream open, and is not reading it. */
  get isHeld(): boolean {
    return this.#holders > 0;
  }

  /** The runs that are at work themselves, and not just waiting for their children. */
  busyRuns(): Run[] {
    return this.#runs.filter(({ isBilled }) => isBilled);
  }

  read(): FinishedRecord {
    return {
      runs: this.#runs,
      writings: this.#writings.all,
      outputs: this.#outputs,
      measuredFrom: this.#measuredFrom,
      unseen: this.#unseen,
      droppedRuns: this.#droppedRuns,
    };
  }

  #entry(id: RunId): Entry {
    return this.#runs[id] as Entry;
  }

  #outputOf(id: RunId): Writable<Output> & { exit?: Exit | undefined } {
    const run = this.#entry(id);
    const output = this.#outputs.get(run) ?? {};
    this.#outputs.set(run, output);
    return output;
  }

  #announce(call: Entry): void {
    if (call.isWriter || !call.writing || (call.writing.said.rawHead === '' && !call.writing.said.firstValue)) return;
    call.isWriter = true;
    this.#writings.add(call.writing);
  }

  #adopt(parent: Entry, child: Entry): void {
    parent.children.push(child);
    parent.openChildren++;
    this.#bill(parent);
    if (!parent.failedChildren) return;
    // Under plumbing, only a retry or a fallback starts after a failure. Elsewhere it is the same work again.
    const isRetryOf = (failed: Entry): boolean =>
      parent.kind === 'plumbing' ||
      (failed.kind === child.kind && (child.kind === 'model' || failed.name === child.name));
    const index = parent.failedChildren.findLastIndex(isRetryOf);
    const failed = index < 0 ? undefined : parent.failedChildren.splice(index, 1)[0];
    if (failed) failed.retriedAt = child.start;
  }

  /** A run that is cut short takes all inside it along. One that completes leaves only streams that it stopped reading. */
  #endChildren(run: Entry, outcome: Outcome): void {
    const shared = outcome.bySignal ? outcome : ABANDONED;
    for (const child of run.children) {
      const isLeft = isCutShort(outcome) || (run.kind === 'plumbing' && child.pace !== 'working');
      if (isLeft) this.runEnded(child.id, shared);
    }
  }

  #setPace(run: Entry, pace: Pace): void {
    if (run.parent?.account === 'app')
      this.#clock.appsHolding += Number(pace === 'at rest') - Number(run.pace === 'at rest');
    run.pace = pace;
    run.callClock?.holdChanged(pace === 'at rest');
  }

  /** IO owns all that runs inside it; any other run is billed only while none of its children is open. */
  #bill(run: Entry): void {
    const isBilled = !run.end && run.pace === 'working' && (run.account === 'io' || run.openChildren === 0);
    if (isBilled === run.isBilled) return;
    run.isBilled = isBilled;
    this.#clock.active[run.account] += isBilled ? 1 : -1;
  }

  #count(reader: Reader | undefined, change: number): void {
    const clock = this.#clock;
    if (reader === 'waiting on io') clock.active.io += change;
    if (reader === 'waiting' || reader === 'waiting on io') this.#waiters += change;
    else if (reader) this.#holders += change;
    if (reader === 'consumer holding') clock.consumersHolding += change;
    else if (reader === 'app holding') clock.appsHolding += change;
  }
}
