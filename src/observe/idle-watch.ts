import { outsideRequests } from '../outside-requests.ts';
import type { RequestRecord } from '../record/request-record.ts';
import { accountOf } from '../record/runs.ts';
import { shared } from '../shared-state.ts';

/** Through callbacks alone, a model that has sent nothing looks like a dropped stream, so it gets this much longer. */
const CALLBACK_PATIENCE = 10;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** A request that is open, or that has runs which are. */
export interface Watched {
  readonly record: RequestRecord;
  readonly idleTimeoutMs: number;
  readonly hasEnded: boolean;
  /** Its place in the list of watched requests, or -1. */
  watchIndex: number;
  /** Ends it, and what outlived it, at the last activity. */
  abandon(): void;
  /** Lets go of all that leads to the application's work. The first time, returns an object that only that work holds. */
  loosen(): object | undefined;
  /** The patches are being removed. */
  unpatched(): void;
}

/** The requests share one timer: one each would cost more than a span. */
const sweep = shared('sweep', () => {
  const watched: Watched[] = [];
  // With nothing left to run, nobody will finish them. This goes first, so that an SDK's flush on exit has their spans.
  globalThis.process?.prependListener?.('beforeExit', abandonAll);
  return { watched, timer: undefined as NodeJS.Timeout | undefined, due: Infinity };
});

// Work that is slow looks just like work whose promise was dropped. Only the garbage collector can tell them apart.
const unreachable = new FinalizationRegistry<Watched>((request) => request.abandon());

export function watch(request: Watched): void {
  if (request.watchIndex < 0) request.watchIndex = sweep.watched.push(request) - 1;
  sweepWithin(request.idleTimeoutMs, request.record.lastActivity);
}

export function unwatch(request: Watched): void {
  if (request.watchIndex < 0) return;
  const last = sweep.watched.pop() as Watched;
  if (last !== request) sweep.watched[request.watchIndex] = last;
  last.watchIndex = request.watchIndex;
  request.watchIndex = -1;
}

export function watchedRequests(): Watched[] {
  return [...sweep.watched];
}

export function abandonAll(): void {
  for (const request of watchedRequests()) request.abandon();
}

function check(request: Watched, now: number): void {
  const { record, idleTimeoutMs } = request;
  const quietMs = now - record.lastActivity;
  const patience = quietMs < idleTimeoutMs ? 1 : patienceFor(request);
  const remaining = idleTimeoutMs * patience - quietMs;
  if (remaining <= 0) {
    request.abandon();
    return;
  }
  const token = patience === Infinity ? request.loosen() : undefined;
  if (token) unreachable.register(token, request);
  // A sweep looks at every request, so it is not run for each one on the dot.
  sweepWithin(Math.min(idleTimeoutMs, Math.max(remaining, idleTimeoutMs / 10)), now);
}

/** How many timeouts of silence mean that a stream was dropped. A dropped stream gives no other sign. */
function patienceFor({ record, hasEnded }: Watched): number {
  if (record.isAwaited && !hasEnded) return Infinity;
  let patience = record.isHeld || record.read().unseen === 'reads' ? 1 : Infinity;
  for (const run of record.busyRuns()) {
    const isUnknown = run.facts.byCallbacks && run.kind !== 'tool' && run.kind !== 'io';
    if (isUnknown) patience = Math.max(patience, run.firstChunk ? 1 : CALLBACK_PATIENCE);
    else if (accountOf(run) === 'io') return Infinity;
  }
  return patience;
}

function sweepWithin(milliseconds: number, now: number): void {
  // A timer that is long overdue was lost, as to a test's fake timers.
  if (sweep.due <= now + milliseconds && sweep.due > now - milliseconds) return;
  clearTimeout(sweep.timer);
  sweep.due = now + milliseconds;
  sweep.timer = outsideRequests(() => setTimeout(sweepAll, Math.min(milliseconds, MAX_TIMER_MS)).unref());
}

function sweepAll(): void {
  const now = performance.now();
  sweep.due = Infinity;
  for (const request of watchedRequests()) check(request, now);
}
