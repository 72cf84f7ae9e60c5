import type { Attributes } from '@opentelemetry/api';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { GEN_AI } from '../../attributes.ts';

const CALLS: readonly unknown[] = ['chat', 'text_completion'];

/**
 * Anthropic's SDK traces its calls as soon as any SDK is started, and so under `register` too. Its span lies inside
 * ours and has the same token counts, which a back end would add up.
 */
export class RepeatedUsage {
  /** The ids of our open spans for model calls. */
  private readonly calls = new Set<string | undefined>();
  private readonly insideCalls = new WeakSet<ReadableSpan>();

  started(span: ReadableSpan, isOurs: boolean): void {
    if (isOurs && CALLS.includes(span.attributes[GEN_AI.operation])) this.calls.add(span.spanContext().spanId);
    if (!isOurs && this.calls.has(span.parentSpanContext?.spanId)) this.insideCalls.add(span);
  }

  /** The attributes to export for a span. */
  ended(span: ReadableSpan): Attributes {
    this.calls.delete(span.spanContext().spanId);
    if (!this.insideCalls.has(span)) return span.attributes;
    return Object.fromEntries(Object.entries(span.attributes).filter(([name]) => !name.startsWith('gen_ai.usage.')));
  }
}
