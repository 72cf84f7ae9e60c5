import type { Instant } from './clock.ts';

/** With the marks, this stays under the 128 events that the SDK keeps on a span. */
const MAX_ATTEMPT_EVENTS = 100;

export interface Failure {
  errorName: string;
  httpStatus: number | undefined;
  retryAfterMs: number | undefined;
}

export interface FailedAttempt extends Failure {
  number: number;
  at: number;
  /** When the next attempt began. */
  retriedAt?: number;
}

/** The tries that are made inside one call. */
export class Attempts {
  count = 0;
  readonly failed: FailedAttempt[] = [];
  /** When the latest try began, if it was not the first. */
  retriedAt: Instant | undefined;

  begin(now: Instant): void {
    const previous = this.failed.at(-1);
    if (previous?.number === this.count) previous.retriedAt = now.at;
    if (++this.count > 1) this.retriedAt = now;
  }

  fail(failure: Failure, now: Instant): void {
    if (this.failed.length < MAX_ATTEMPT_EVENTS) this.failed.push({ ...failure, number: this.count, at: now.at });
  }
}
