/**
 * A moment, with the request's running totals at that moment. Two of them say what the time between went to, so no
 * interval is stored for a chunk.
 */
export interface Instant {
  readonly at: number;
  readonly io: number;
  readonly app: number;
  /** The part of `app` that turned out to be IO. */
  readonly appThatWasIo: number;
  readonly consumer: number;
  readonly scheduling: number;
  readonly framework: number;
  /** Time for which the consumer held a chunk, whatever else ran. */
  readonly held: number;
  /** `held` when the consumer last had to wait for a chunk. What it held before then delayed nothing. */
  readonly heldWhenStarved: number;
  /** Time for which the application's own code held a chunk of a stream that it reads for itself. */
  readonly heldByApp: number;
}

/**
 * Bills every moment of a request to one account, so that overlapping work counts once. The counters say how much of
 * each kind is going on; call `advance` before changing one.
 */
export class Clock {
  readonly active = { io: 0, app: 0, checkpoint: 0, scheduling: 0, framework: 0 };
  /** Graphs that are running. A graph does not wait to be read. */
  graphs = 0;
  consumersHolding = 0;
  appsHolding = 0;

  /** The latest activity. */
  last: number;

  private io = 0;
  private app = 0;
  private consumer = 0;
  private scheduling = 0;
  private framework = 0;
  private appThatWasIo = 0;
  private rebilledUpTo = 0;
  private held = 0;
  private heldWhenStarved = 0;
  private heldByApp = 0;
  private frozen = false;

  constructor(start: number) {
    this.last = start;
  }

  advance(): void {
    if (this.frozen) return;
    const at = performance.now();
    const elapsed = at - this.last;
    const { active } = this;
    this.last = at;
    const isHeldByApp = this.appsHolding > 0 && this.consumersHolding === 0;
    if (this.consumersHolding > 0) this.held += elapsed;
    if (isHeldByApp) this.heldByApp += elapsed;

    if (active.io > 0) this.io += elapsed;
    else if (this.consumersHolding > 0 && this.graphs === 0) this.consumer += elapsed;
    else if (active.app > 0 || isHeldByApp) this.app += elapsed;
    // Checkpoints are written in the background: they are the wait only when no node is at work.
    else if (active.checkpoint > 0) this.io += elapsed;
    else if (active.scheduling > 0) this.scheduling += elapsed;
    else this.framework += elapsed;
  }

  /** What looked like the application's own time since `from` has turned out to be IO. */
  rebillAsIo(from: Instant): void {
    this.advance();
    this.appThatWasIo += this.app - Math.max(from.app, this.rebilledUpTo);
    this.rebilledUpTo = this.app;
  }

  consumerStarved(): void {
    this.heldWhenStarved = this.held;
  }

  now(): Instant {
    this.advance();
    return this.latest();
  }

  latest(): Instant {
    const { last: at, io, app, appThatWasIo, consumer, scheduling, framework, held, heldWhenStarved, heldByApp } = this;
    return { at, io, app, appThatWasIo, consumer, scheduling, framework, held, heldWhenStarved, heldByApp };
  }

  /** Runs `action` with time standing at the latest activity: for what happens at once, and for a dropped stream. */
  still(action: () => void): void {
    const wasFrozen = this.frozen;
    this.frozen = true;
    try {
      action();
    } finally {
      this.frozen = wasFrozen;
    }
  }
}

export function earlier(a: Instant, b: Instant): Instant {
  return b.at < a.at ? b : a;
}

export function later(a: Instant, b: Instant): Instant {
  return b.at > a.at ? b : a;
}

/** To the microsecond, so that back ends show no floating-point noise. */
export function roundMs(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}

export function msBetween(from: Instant, to: Instant | undefined): number | null {
  return to ? roundMs(to.at - from.at) : null;
}
