import type { IoKind, Phase } from '../attributes.ts';
import { earlier, type Instant, later, roundMs } from '../record/clock.ts';
import type { Upstream } from '../record/finished.ts';
import { accountOf, type Call, isBoundary, isCall, type Run } from '../record/runs.ts';

export type Phases = Partial<Record<Phase, number>>;

export interface Wait {
  root: Run;
  /** When the answer's first text was handed over. */
  mark: Instant;
  /** The run that made the answer, and when it had the text, where these are known. */
  author?: Run | undefined;
  readyAt?: Instant | undefined;
  upstream?: Upstream | undefined;
  /** The first chunk that was handed over. */
  firstChunk?: Instant | undefined;
  /** False where time outside known runs may be work that we could not see. */
  seesFramework: boolean;
}

export interface CutWait {
  phases: Phases;
  /** The steps that the answer waited on, each with the time that none of the steps inside it accounts for. */
  waited: ReadonlyMap<Run, number>;
}

const ROUNDING_MS = 0.002;

const IO_PHASE: Record<IoKind, Phase> = {
  retrieval: 'retrieval',
  rerank: 'retrieval',
  embedding: 'retrieval',
  chat: 'other_models',
  image: 'other_models',
  checkpoint: 'io',
  other: 'io',
};

/** Cuts the wait into phases by walking back from the answer through the runs that it waited on. Not rounded. */
export function cutWait(wait: Wait): CutWait {
  const { root, mark, author, upstream } = wait;
  const walk = new Walk(wait);
  const ready = within(upstream?.from ?? (author && wait.readyAt) ?? mark, root.start, mark);
  walk.cover(root, root.start, ready, !author && !upstream);
  if (upstream) walk.relay(upstream.kind, ready, mark);
  else walk.deliver(ready, mark);
  return walk;
}

/** Whether time is blamed on the run by name. That of any other run goes to the step around it. */
export function isStep(run: Run): boolean {
  return run.kind === 'model' || (run.facts.spanName !== undefined && run.kind !== 'graph' && !isBoundary(run));
}

class Walk {
  readonly phases: Phases = {};
  readonly waited = new Map<Run, number>();
  private readonly wait: Wait;
  private step: Run | undefined;
  /** All that happens inside a tool, other IO or a failed run is in one phase, whichever step it is blamed on. */
  private enclosingPhase: Phase | undefined;
  /** For each of the author's ancestors, its child on the way to the author. */
  private readonly towardsAuthor = new Map<Run, Run>();

  constructor(wait: Wait) {
    this.wait = wait;
    for (let run = wait.author; run?.parent; run = run.parent) this.towardsAuthor.set(run.parent, run);
  }

  /** Bills the time from `from` to `to` inside `run`. `midway` is true where the run goes on after `to`. */
  cover(run: Run, from: Instant, to: Instant, midway: boolean): void {
    if (to.at <= from.at) return;
    const isAuthor = run === this.wait.author;
    const next = this.towardsAuthor.get(run);
    const outerStep = this.step;
    let cursor = to;
    if (isStep(run)) this.step = run;
    if (next) {
      cursor = within(next.start, from, to);
      this.cover(next, cursor, to, false);
    }
    if (isCall(run)) this.coverCall(run, from, cursor, isAuthor);
    else if (run.retriedAt && !next) this.coverAs('retry', run, from, cursor);
    else if (run.kind === 'tool') this.coverAs('tool', run, from, cursor);
    else if (isAuthor && run.facts.ioKind === 'chat') this.add('provider', from, cursor);
    else if (accountOf(run) === 'io') this.coverAs(IO_PHASE[run.facts.ioKind ?? 'other'], run, from, cursor);
    else this.coverChildren(run, from, cursor, midway);
    this.step = outerStep;
  }

  deliver(from: Instant, to: Instant): void {
    const held = Math.max(to.held - Math.max(from.held, to.heldWhenStarved), to.consumer - from.consumer);
    this.bill('consumer', held);
    this.bill('delivery', to.at - from.at - held);
  }

  relay(kind: IoKind, from: Instant, to: Instant): void {
    const chunk = within(this.wait.firstChunk ?? to, from, to);
    this.add(kind === 'chat' ? 'provider' : IO_PHASE[kind], from, chunk);
    this.add(kind === 'chat' ? 'blank' : IO_PHASE[kind], chunk, to);
  }

  private coverAs(phase: Phase, run: Run, from: Instant, to: Instant): void {
    const outerPhase = this.enclosingPhase;
    this.enclosingPhase ??= phase;
    if (run.children.length > 0) this.coverChildren(run, from, to, false);
    else this.add(phase, from, to);
    this.enclosingPhase = outerPhase;
  }

  private coverCall(call: Call, from: Instant, to: Instant, isAnswer: boolean): void {
    if (call.outcome?.status === 'error' && !isAnswer) {
      this.add('retry', from, to);
      return;
    }
    const attempt = within(call.attempts?.retriedAt ?? from, from, to);
    this.add('retry', from, attempt);
    if (!isAnswer) {
      this.add('other_models', attempt, to);
      return;
    }
    const chunk = within(call.firstChunk ?? to, attempt, to);
    const reasoning = within(call.said.firstReasoning ?? to, chunk, to);
    this.add('provider', attempt, chunk);
    this.add('blank', chunk, reasoning);
    this.add('reasoning', reasoning, to);
  }

  private coverChildren(run: Run, from: Instant, to: Instant, midway: boolean): void {
    const account = accountOf(run);
    const isFramework = account !== 'app' && account !== 'io';
    // The application may leave a run going in the background; the framework only ever waits for one.
    const waitsFor = (child: Run): boolean =>
      isFramework || (midway && (!isBoundary(run) || accountOf(child) !== 'io'));
    const byEnd = run.children.filter((child) => child.start.at < to.at && child !== this.towardsAuthor.get(run));
    byEnd.sort((a, b) => endOf(a) - endOf(b) || 0);
    const checkpoints = byEnd.filter((child) => accountOf(child) === 'checkpoint');
    const foreground = byEnd.filter((child) => accountOf(child) !== 'checkpoint');

    this.backward(foreground, from, to, (gapFrom, gapTo, running) => {
      const busyFrom = running && waitsFor(running) ? within(running.start, gapFrom, gapTo) : gapTo;
      if (running) this.cover(running, busyFrom, gapTo, true);
      this.backward(checkpoints, gapFrom, busyFrom, (ownFrom, ownTo) => this.addOwn(run, ownFrom, ownTo));
    });
  }

  /**
   * Goes from `to` back to `from`, each time into the run that ended last. `onGap` gets what lies between them, with the
   * earliest run that was still going. Takes the runs that it has passed off `byEnd`.
   */
  private backward(
    byEnd: Run[],
    from: Instant,
    to: Instant,
    onGap: (from: Instant, to: Instant, running: Run | undefined) => void,
  ): void {
    let cursor = to;
    let running: Run | undefined;
    for (let run = byEnd.at(-1); run && endOf(run) > from.at && cursor.at > from.at; run = byEnd.at(-1)) {
      byEnd.pop();
      const end = run.retriedAt ?? run.end;
      if (!end || end.at > cursor.at) {
        if (!running || run.start.at < running.start.at) running = run;
        continue;
      }
      onGap(end, cursor, running);
      cursor = within(run.start, from, end);
      this.cover(run, cursor, end, false);
    }
    onGap(from, cursor, running);
  }

  private addOwn(run: Run, from: Instant, to: Instant): void {
    const account = accountOf(run);
    if (account === 'app') this.add('app', from, to);
    else if (account === 'checkpoint') this.add('io', from, to);
    else {
      const own = to.at - from.at - (to.consumer - from.consumer);
      const app = Math.min(own, to.heldByApp - from.heldByApp);
      this.bill('consumer', to.consumer - from.consumer);
      this.bill('app', app);
      this.bill(this.wait.seesFramework ? 'framework' : 'unattributed', own - app);
    }
  }

  private add(phase: Phase, from: Instant, to: Instant): void {
    const consumer = to.consumer - from.consumer;
    this.bill('consumer', consumer);
    this.bill(phase, to.at - from.at - consumer);
  }

  private bill(phase: Phase, milliseconds: number): void {
    if (!(milliseconds > 0)) return;
    const isReaders = phase === 'consumer';
    const billed = isReaders ? phase : (this.enclosingPhase ?? phase);
    this.phases[billed] = (this.phases[billed] ?? 0) + milliseconds;
    if (this.step && !isReaders) this.waited.set(this.step, (this.waited.get(this.step) ?? 0) + milliseconds);
  }
}

function endOf(run: Run): number {
  return (run.retriedAt ?? run.end)?.at ?? Infinity;
}

function within(instant: Instant, from: Instant, to: Instant): Instant {
  return later(from, earlier(instant, to));
}

/**
 * Rounds the phases so that they add up to `total`. Each takes on the rounding error of those before it, which is under
 * a microsecond. Time that no phase explains is `unattributed`.
 */
export function roundPhases(exact: Phases, total: number): Phases {
  const phases: Phases = {};
  let exactSum = 0;
  let sum = 0;
  for (const key in exact) {
    const phase = key as Phase;
    exactSum += exact[phase] as number;
    const milliseconds = roundMs(roundMs(exactSum) - sum);
    if (milliseconds === 0 || roundMs(exact[phase] as number) === 0) continue;
    phases[phase] = milliseconds;
    sum += milliseconds;
  }
  const remainder = roundMs(total - sum);
  const taker = Math.abs(remainder) > ROUNDING_MS ? 'unattributed' : (Object.keys(phases).at(-1) as Phase | undefined);
  if (taker && remainder !== 0) phases[taker] = roundMs((phases[taker] ?? 0) + remainder);
  return phases;
}
