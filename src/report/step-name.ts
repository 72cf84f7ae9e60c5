import { GEN_AI, IO_KIND, NODE, SCOPE_NAME, WAITED, WAITED_MS } from '../attributes.ts';
import { isModelCall, listOf, type Span, textOf } from './span.ts';

export type StepKind = 'node' | 'tool' | 'retriever' | 'pause' | 'model';

/** What time is blamed on. */
export interface StepName {
  kind: StepKind;
  name: string;
}

const RETRIEVING = ['retrieval', 'rerank', 'embedding'];

/** Undefined for a span that is no step of a request, such as another instrumentation's. */
export function stepNameOf(span: Span): StepName | undefined {
  if ((span.scope ?? SCOPE_NAME) !== SCOPE_NAME) return undefined;
  if (isModelCall(span)) return { kind: 'model', name: textOf(span, GEN_AI.requestModel) ?? span.name };
  const [node, tool, ioKind] = [textOf(span, NODE), textOf(span, GEN_AI.toolName), textOf(span, IO_KIND)];
  if (tool !== undefined) return { kind: 'tool', name: tool };
  if (node !== undefined) return { kind: 'node', name: node };
  if (ioKind === undefined && !span.attributes.has(WAITED_MS)) return undefined;
  return { kind: RETRIEVING.includes(ioKind ?? '') ? 'retriever' : 'pause', name: span.name };
}

/** By span id, the shares of a request's wait whose spans were sent before that was known. */
export function earlySharesOf(request: Span): [spanId: string, ms: number][] {
  if (!request.attributes.has(WAITED.earlySpanIds)) return [];
  const shares = listOf(request, WAITED.earlyMs);
  return listOf(request, WAITED.earlySpanIds).map((id, index) => [String(id), Number(shares[index]) || 0]);
}
