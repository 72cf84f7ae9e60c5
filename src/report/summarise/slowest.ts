import { MARK } from '../../attributes.ts';
import { figure } from './figures.ts';
import { isUnobserved, SERVER_MARKS } from './marks.ts';
import { type RequestRecord, TOTAL_MS } from './records.ts';
import { largestFirst, phasesOf, type ShownPhase } from './wait.ts';

export interface SlowRequest {
  traceId: string;
  requestId: string | null;
  name: string;
  status: RequestRecord['outcome'];
  /** Null for a request that never gave text: its user waited for `totalMs`. */
  answerMs: number | null;
  totalMs: number | null;
  largestPhase: ShownPhase | null;
  link: string | null;
}

const LISTED = 5;

export function slowestOf(requests: readonly RequestRecord[], jaegerUi: string | undefined): SlowRequest[] {
  let slowest: { request: RequestRecord; ms: number }[] = [];
  for (const request of requests) {
    const ms = waitedMs(request);
    if (ms === undefined || ms < (slowest[LISTED - 1]?.ms ?? 0)) continue;
    slowest = [{ request, ms }, ...slowest].sort((a, b) => b.ms - a.ms).slice(0, LISTED);
  }
  return slowest.map(({ request }) => ({
    traceId: request.owner.traceId,
    requestId: request.owner.requestId ?? null,
    name: request.name,
    status: request.outcome,
    answerMs: SERVER_MARKS.answerMs(request) ?? null,
    totalMs: figure(request, TOTAL_MS) ?? null,
    largestPhase: largestFirst(phasesOf(request))[0]?.[0] ?? null,
    link: traceLink(jaegerUi, request.owner.traceId),
  }));
}

export function traceLink(jaegerUi: string | undefined, traceId: string): string | null {
  return jaegerUi ? `${jaegerUi}/trace/${encodeURIComponent(traceId)}` : null;
}

function waitedMs(request: RequestRecord): number | undefined {
  const gaveNoText = figure(request, MARK.answer.attribute) === undefined && !isUnobserved(request);
  return gaveNoText ? figure(request, TOTAL_MS) : SERVER_MARKS.answerMs(request);
}
