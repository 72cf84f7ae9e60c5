import type { RequestOptions } from '../options.ts';
import type { Outcome } from '../record/runs.ts';

export type Holder = 'wrapper' | 'stream' | 'call';

/** The work directly inside a `traceRequest` or an HTTP exchange, some of which it may have to wait for before it ends. */
export class Holds {
  private readonly open: Record<Holder, number> = { wrapper: 0, stream: 0, call: 0 };
  private awaited: { holders: readonly Holder[]; onFree: (last: Outcome | undefined) => void } | undefined;
  private seen: Partial<Record<Holder, true>> = {};

  /** The `getText` that the streams inside are read with, unless they have their own. */
  readonly getText: RequestOptions['getText'];

  constructor(getText?: RequestOptions['getText']) {
    this.getText = getText;
  }

  /** Returns the function that lets go, which must be called once. */
  take(holder: Holder): (outcome: Outcome) => void {
    this.open[holder]++;
    this.seen[holder] = true;
    return (outcome) => {
      this.open[holder]--;
      this.check(outcome);
    };
  }

  isOpen(holder: Holder): boolean {
    return this.open[holder] > 0;
  }

  hasSeen(holder: Holder): boolean {
    return this.seen[holder] === true;
  }

  /** Calls `onFree` once none of these is open, with the outcome of the last if it had to wait. */
  whenFree(holders: readonly Holder[], onFree: (last: Outcome | undefined) => void): void {
    this.awaited = { holders, onFree };
    this.check(undefined);
  }

  private check(outcome: Outcome | undefined): void {
    const { awaited } = this;
    if (!awaited || awaited.holders.some((holder) => this.isOpen(holder))) return;
    this.awaited = undefined;
    awaited.onFree(outcome);
  }
}
