import type { Span } from '@opentelemetry/api';
import { outsideRequests } from '../outside-requests.ts';
import { isCall, type Run } from '../record/runs.ts';
import type { Timeline } from './timeline.ts';

/** Past either limit a request's spans are sent on, so that a long request shows, and a killed one loses little. */
export const MAX_HOLD_MS = 10_000;
export const MAX_HELD_SPANS = 128;
const SWEEP_MS = 1_000;

/** The requests share one timer: one each would cost more than a span. */
const holders: HeldSpans[] = [];
let isSweepDue = false;

/**
 * The spans of one request's finished steps. A span cannot be written to once it has ended, and which steps the user
 * waited on is known only when the request is over. So they are ended then, with the times at which their runs ended.
 */
export class HeldSpans {
  private readonly timeline: Timeline;
  private readonly spans: (Span | undefined)[];
  private runs: Run[] = [];
  private index = -1;
  /** The ids of the spans that could not be held to the end. */
  sentEarly: Map<Run, string> | undefined;

  /** `spans` are the request's, by run id. */
  constructor(timeline: Timeline, spans: (Span | undefined)[]) {
    this.timeline = timeline;
    this.spans = spans;
  }

  hold(run: Run): void {
    if (this.runs.push(run) >= MAX_HELD_SPANS) this.sendEarly();
    else if (this.index < 0) this.index = holders.push(this) - 1;
    if (!isSweepDue) outsideRequests(sweepLater);
  }

  release(): void {
    const { runs, index } = this;
    if (runs.length === 0) return;
    this.runs = [];
    this.index = -1;
    const last = index < 0 ? this : (holders.pop() as HeldSpans);
    if (last !== this) {
      holders[index] = last;
      last.index = index;
    }
    for (const run of runs) this.end(run);
  }

  /** Ends a run's span without holding it. */
  end(run: Run): void {
    const span = this.spans[run.id];
    if (span && run.end) this.timeline.end(span, run.end.at);
    // Only a call's span is asked for later, as the answer's.
    if (!isCall(run)) this.spans[run.id] = undefined;
  }

  sendIfOverdue(now: number): void {
    if (now - (this.runs[0]?.end?.at ?? now) >= MAX_HOLD_MS) this.sendEarly();
  }

  private sendEarly(): void {
    this.sentEarly ??= new Map();
    for (const run of this.runs) this.sentEarly.set(run, (this.spans[run.id] as Span).spanContext().spanId);
    this.release();
  }
}

function sweep(): void {
  const now = performance.now();
  for (const holder of [...holders]) holder.sendIfOverdue(now);
  isSweepDue = false;
  if (holders.length > 0) sweepLater();
}

function sweepLater(): void {
  isSweepDue = true;
  setTimeout(sweep, SWEEP_MS).unref();
}
