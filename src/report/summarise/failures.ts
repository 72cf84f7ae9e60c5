import type { StepName } from '../step-name.ts';
import { figure } from './figures.ts';
import { type RequestRecord, TOTAL_MS } from './records.ts';
import type { SpanTree } from './span-tree.ts';
import { stepsOf } from './steps.ts';

/** The requests that ended in one class of error, in one step. Either is null where the spans do not say. */
export interface Failure {
  type: string | null;
  step: StepName | null;
  requests: number;
}

const MAX_FAILURES = 10;
/** A step that failed longer before the request's end was got over, and is not what ended it. */
const UNWINDING_MS = 100;

/** The commonest first. */
export function failuresOf(requests: readonly RequestRecord[], tree: SpanTree): Failure[] {
  const byKey = new Map<string, Failure>();
  for (const request of requests) {
    if (request.outcome !== 'error') continue;
    const [type, step] = [request.errorType ?? null, fatalStepOf(request, tree)];
    const key = [type, step?.kind, step?.name].join('\0');
    const failure = byKey.get(key) ?? { type, step, requests: 0 };
    byKey.set(key, failure);
    failure.requests++;
  }
  return [...byKey.values()].sort((a, b) => b.requests - a.requests).slice(0, MAX_FAILURES);
}

/** The innermost of the last to fail: an error fails every step that it passes through. */
function fatalStepOf(request: RequestRecord, tree: SpanTree): StepName | null {
  const sinceMs = (figure(request, TOTAL_MS) ?? 0) - UNWINDING_MS;
  const failed = stepsOf(request, tree).filter(({ hasFailed, endMs }) => hasFailed && endMs >= sinceMs);
  const outer = new Set(failed.map(({ parent }) => parent));
  const [last] = failed.filter((step) => !outer.has(step)).sort((a, b) => b.endMs - a.endMs);
  return last ? { kind: last.kind, name: last.name } : null;
}
