import type { Instant } from './clock.ts';

/** With the marks, this stays under the 128 events that the SDK keeps on a span. */
const MAX_ATTEMPT_EVENTS = 100;

export interface Failure {
  errorName: string;
  httpStatus: number | undefined;
  retryAfterMs: number | undefined;
}

export type Response = Failure | 'redirected' | 'accepted';

export interface FailedAttempt extends Failure {
  number: number;
  at: number;
  /** When the next attempt began. */
  retriedAt?: number;
}

/**
 * The tries that are made inside one call. The framework says when it begins one and when that fails. The HTTP client
 * shows the same tries, and also those that a provider's SDK makes by itself. Each counts once.
 */
export class Attempts {
  count = 0;
  readonly failed: FailedAttempt[] = [];
  /** When the latest try began, if it was not the first. */
  retriedAt: Instant | undefined;
  /** The time spent on opening new connections. Undefined where none was opened. */
  connectMs: number | undefined;
  private latest: 'begun' | 'sent' | 'accepted' | 'failed' | undefined;

  begin(now: Instant): void {
    const previous = this.failed.at(-1);
    if (previous?.number === this.count) previous.retriedAt = now.at;
    if (++this.count > 1) this.retriedAt = now;
    this.latest = 'begun';
  }

  /** False for a request that is no try: one beside another, or after one that was accepted, as the parts of a batch are. */
  send(now: Instant): boolean {
    if (this.latest === 'sent' || this.latest === 'accepted') return false;
    if (this.latest !== 'begun') this.begin(now);
    this.latest = 'sent';
    return true;
  }

  answer(response: Response, now: Instant): void {
    // The framework may have given up on this request, and begun the next try.
    if (this.latest !== 'sent') return;
    if (typeof response === 'object') this.fail(response, now);
    else this.latest = response === 'accepted' ? 'accepted' : 'begun';
  }

  fail(failure: Failure, now: Instant): void {
    const known = this.failed.at(-1);
    this.latest = 'failed';
    // The response came first, and has the status. The error that is made of it has the better name.
    if (known?.number === this.count) known.errorName = failure.errorName;
    else if (this.failed.length < MAX_ATTEMPT_EVENTS) this.failed.push({ ...failure, number: this.count, at: now.at });
  }
}
