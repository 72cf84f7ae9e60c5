import { MEASURED_AT, MEASURED_FROM, type MeasuredAt } from '../../attributes.ts';
import { groupByKey } from '../group-by-key.ts';
import { type Span, textOf } from '../span.ts';
import { SERVER_MARKS } from './marks.ts';
import type { RequestRecord } from './records.ts';

/** Where a request's clock started, and where its text was marked. Spans of 0.1.0 do not say where it started. */
export interface Basis {
  from: string | null;
  at: string;
}

export interface Measured extends Basis {
  requests: number;
}

export function basisOf(span: Span): Basis {
  return {
    from: textOf(span, MEASURED_FROM) ?? null,
    at: textOf(span, MEASURED_AT) ?? ('handover' satisfies MeasuredAt),
  };
}

/** The commonest first. Requests with no answer mark count only where none has one, since they are in no percentile. */
export function measuredOf(requests: readonly RequestRecord[]): Measured[] {
  const marked = requests.filter((request) => SERVER_MARKS.answerMs(request) !== undefined);
  return [...groupByKey(marked.length ? marked : requests, (request) => request.basis)]
    .map(([basis, { length }]) => ({ ...basis, requests: length }))
    .sort((a, b) => b.requests - a.requests);
}

/** Whether the two waits cover the same stretch. A wrapper and a run both start the clock in the application's code. */
export function areAlike(a: Basis, b: Basis): boolean {
  return a.at === b.at && (a.from === 'arrival') === (b.from === 'arrival');
}

const STARTS: Record<string, string> = { arrival: 'arrival', wrapper: "the wrapper's start", run: "the run's start" };
const ENDS: Record<string, string> = { socket: 'the socket', handover: 'the hand-over' };

export function describeBasis({ from, at }: Basis): string {
  const end = Object.hasOwn(ENDS, at) ? ENDS[at] : at;
  return from === null ? `at ${end}` : `from ${Object.hasOwn(STARTS, from) ? STARTS[from] : from} to ${end}`;
}
