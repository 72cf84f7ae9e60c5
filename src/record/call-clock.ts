import type { Clock, Instant } from './clock.ts';
import type { TranscriptClock } from './text/transcript.ts';

/** A request's clock as one model call sees it. A stream that nobody is asking for a chunk cannot be stalling. */
export class CallClock implements TranscriptClock<Instant> {
  /** How long the call's reader has held its chunks. */
  heldMs = 0;
  private heldSince = Number.NaN;
  private readonly clock: Clock;

  constructor(clock: Clock) {
    this.clock = clock;
  }

  get last(): number {
    return this.clock.last;
  }

  get waited(): number {
    return (Number.isNaN(this.heldSince) ? this.clock.last : this.heldSince) - this.heldMs;
  }

  now(): Instant {
    return this.clock.now();
  }

  holdChanged(isHeld: boolean): void {
    const { last } = this.clock;
    if (!Number.isNaN(this.heldSince)) this.heldMs += last - this.heldSince;
    this.heldSince = isHeld ? last : Number.NaN;
  }
}
