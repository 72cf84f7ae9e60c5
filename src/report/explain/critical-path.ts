import { MARK, WAIT_SPAN, WAITED, WAITED_MS } from '../../attributes.ts';
import { groupByKey } from '../group-by-key.ts';
import { isPage, isRequest, numberOf, type Span } from '../span.ts';
import { earlySharesOf, stepNameOf } from '../step-name.ts';

/** Another instrumentation's span, such as a database query, in time that we see only as the application's own. */
export interface Filler {
  span: Span;
  /** The node that it is in. Undefined outside any. */
  node: string | undefined;
  /** How much of the wait it covers. */
  ms: number;
}

/** By span id, how much of a request's wait was each span's own. These spans are the critical path. */
export function waitedBySpan(trace: readonly Span[]): Map<string, number> {
  const waited = new Map(trace.filter(isRequest).flatMap(earlySharesOf));
  for (const span of trace) {
    const ms = numberOf(span, WAITED_MS);
    if (ms !== undefined) waited.set(span.spanId, ms);
  }
  return waited;
}

/** The longest first. Work before the first run comes before the request's span exists, and so is beside it. */
export function fillersOf(request: Span, trace: readonly Span[]): Filler[] {
  const answerMs = numberOf(request, MARK.answer.attribute);
  if (answerMs === undefined || !request.attributes.has(WAITED.outside)) return [];
  const waited = waitedBySpan(trace);
  const children = groupByKey(
    trace.filter(({ service }) => service === request.service),
    ({ parentId }) => parentId,
  );
  const below = (span: Span): Span[] => children.get(span.spanId) ?? [];
  const markUs = request.startUs + answerMs * 1000;

  const fill = (spans: readonly Span[], host: Span, node: string | undefined): Filler[] => {
    const steps = spans.filter((span) => stepNameOf(span) && leadsToPath(span));
    return spans.filter(isForeign).map((span) => {
      const [fromUs, toUs] = [Math.max(span.startUs, host.startUs), Math.min(endOf(span), endOf(host), markUs)];
      const overlap = (step: Span) => Math.max(Math.min(toUs, endOf(step)) - Math.max(fromUs, step.startUs), 0);
      // What ran beside a step on the path kept nobody waiting.
      return { span, node, ms: (toUs - fromUs - steps.reduce((sum, step) => sum + overlap(step), 0)) / 1000 };
    });
  };
  const leadsToPath = (span: Span) => waited.has(span.spanId) || below(span).some(({ spanId }) => waited.has(spanId));

  const beside = request.parentId === undefined ? [] : (children.get(request.parentId) ?? []);
  const fillers = fill([...beside, ...below(request)], request, undefined);
  const inside = new Set(below(request));
  for (const span of inside) {
    if (isRequest(span)) continue;
    const step = stepNameOf(span);
    if (step?.kind === 'node' && waited.has(span.spanId)) fillers.push(...fill(below(span), span, step.name));
    for (const child of below(span)) inside.add(child);
  }
  // A span of the application's own that is around steps is no filler: they are blamed by name.
  return fillers
    .filter(({ span, ms }) => ms >= 1 && !leadsToPath(span) && !below(span).some(isRequest))
    .sort((a, b) => b.ms - a.ms);
}

function isForeign(span: Span): boolean {
  return !stepNameOf(span) && !isRequest(span) && !isPage(span) && span.name !== WAIT_SPAN;
}

function endOf({ startUs, durationUs }: Span): number {
  return startUs + durationUs;
}
