import type { ReadableSpan, SpanProcessor } from '@opentelemetry/sdk-trace-base';
import { SCOPE_NAME } from '../../attributes.ts';
import { loadApi } from '../load.ts';
import { positiveNumberFrom } from '../sdk/environment.ts';
import type { Outbox } from './outbox.ts';
import { isRequest, pack } from './packed-span.ts';
import { RepeatedUsage } from './repeated-usage.ts';

const QUEUE_SIZE = 8192;
const FLUSH_TIMEOUT_MS = 3000;

/** Hands each span to the export thread as it ends, so that no later work of the application's can hold it up. */
export class SpanForwarder implements SpanProcessor {
  onOpenChange: (() => void) | undefined;
  private readonly outbox: Outbox;
  private readonly queueSize: number = positiveNumberFrom('OTEL_BSP_MAX_QUEUE_SIZE') ?? QUEUE_SIZE;
  private readonly repeatedUsage = new RepeatedUsage();
  private openSpans = 0;

  constructor(outbox: Outbox) {
    this.outbox = outbox;
  }

  get hasOpenRequest(): boolean {
    return this.openSpans > 0;
  }

  onStart(span: ReadableSpan): void {
    this.repeatedUsage.started(span, isOurs(span));
    if (isOurs(span) && this.openSpans++ === 0) this.onOpenChange?.();
  }

  onEnd(span: ReadableSpan): void {
    const attributes = this.repeatedUsage.ended(span);
    if (span.spanContext().traceFlags & loadApi().TraceFlags.SAMPLED) {
      // A request's span holds its figures and ends last, so it has room that its own calls cannot fill.
      this.outbox.send(
        { type: 'span', span: pack(span, attributes) },
        isRequest(span) ? 2 * this.queueSize : this.queueSize,
      );
    }
    if (isOurs(span) && --this.openSpans === 0) this.onOpenChange?.();
  }

  forceFlush(): Promise<void> {
    return this.outbox.flush(FLUSH_TIMEOUT_MS);
  }

  shutdown(): Promise<void> {
    return this.forceFlush();
  }
}

function isOurs(span: ReadableSpan): boolean {
  return span.instrumentationScope.name === SCOPE_NAME;
}
