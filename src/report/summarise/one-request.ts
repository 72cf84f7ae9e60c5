import { isRequest, type Span } from '../span.ts';
import type { Group } from './group.ts';
import { buildReport } from './report.ts';

/** One request's figures, blame and advice, as a report on it alone gives them. `trace` holds the spans of its trace. */
export async function summariseRequest(request: Span, trace: readonly Span[]): Promise<Group> {
  const own = trace.filter((span) => span === request || !isRequest(span));
  const source = {
    name: request.traceId,
    async read(onSpan: (span: Span) => void) {
      for (const span of own) onSpan(span);
      return [];
    },
  };
  const everything = { fromMs: undefined, toMs: undefined, service: undefined, by: undefined, baseline: undefined };
  const { groups } = await buildReport(source, { ...everything, objectives: [], jaegerUi: undefined });
  return groups[0] as Group;
}
