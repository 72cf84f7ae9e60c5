import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace-base';
import { SCOPE_NAME } from '../../attributes.ts';
import { loadApi, loadFromSdk } from '../load.ts';
import { positiveNumberFrom } from '../sdk/environment.ts';
import { isRequest, type PackedSpan, unpack } from './packed-span.ts';

/** With the time to encode a batch, a span is on its way within 250 ms. */
const DELAY_MS = 200;
const BATCH_SIZE = 512;
/** The OTLP exporters refuse more than 30 at once. Four are kept for a flush. */
const MAX_EXPORTS = 24;
const MAX_EXPORTS_IN_FLUSH = 28;

/**
 * Batches spans for the exporters. The SDK's batch processor sends one batch at a time, so a slow reply would hold up
 * every later span, and it cannot put a request's span first.
 */
export class SpanSender {
  private readonly exporters: SpanExporter[];
  private readonly resource: ReadableSpan['resource'];
  private readonly onSettled: (count: number) => void;
  private readonly delayMs: number = positiveNumberFrom('OTEL_BSP_SCHEDULE_DELAY') ?? DELAY_MS;
  private readonly batchSize: number = positiveNumberFrom('OTEL_BSP_MAX_EXPORT_BATCH_SIZE') ?? BATCH_SIZE;
  private readonly requests: PackedSpan[] = [];
  private readonly others: PackedSpan[] = [];
  private readonly exports = new Set<Promise<void>>();
  private timer: NodeJS.Timeout | undefined;

  constructor(exporters: SpanExporter[], resource: ReadableSpan['resource'], onSettled: (count: number) => void) {
    this.exporters = exporters;
    this.resource = resource;
    this.onSettled = onSettled;
  }

  add(span: PackedSpan): void {
    (isRequest(span) ? this.requests : this.others).push(span);
    if (this.waiting >= this.batchSize) this.sendWaiting(MAX_EXPORTS);
    else this.timer ??= setTimeout(() => this.sendWaiting(MAX_EXPORTS), this.delayMs);
  }

  async flush(): Promise<void> {
    this.sendWaiting(MAX_EXPORTS_IN_FLUSH);
    const hasBacklog = this.waiting > 0;
    await Promise.all(this.exports);
    if (hasBacklog) await this.flush();
  }

  private get waiting(): number {
    return this.requests.length + this.others.length;
  }

  private sendWaiting(maxExports: number): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    while (this.waiting > 0 && this.exports.size < maxExports) {
      const batch = this.requests.splice(0, this.batchSize);
      batch.push(...this.others.splice(0, this.batchSize - batch.length));
      const sending = this.send(batch).then(() => {
        this.exports.delete(sending);
        this.onSettled(batch.length);
        // Spans that wait with no timer were held back by the limit on exports.
        if (!this.timer) this.sendWaiting(MAX_EXPORTS);
      });
      this.exports.add(sending);
    }
  }

  private async send(batch: PackedSpan[]): Promise<void> {
    const { TraceState } = loadFromSdk<typeof import('@opentelemetry/core')>('@opentelemetry/core');
    await this.resource.waitForAsyncAttributes?.();
    const spans = batch.map((span) => unpack(span, this.resource, (text) => new TraceState(text)));
    await Promise.all(this.exporters.map((exporter) => exportTo(exporter, spans)));
  }
}

async function exportTo(exporter: SpanExporter, spans: ReadableSpan[]): Promise<void> {
  try {
    await new Promise<void>((resolve, reject) => {
      exporter.export(spans, ({ error }) => (error ? reject(error) : resolve()));
    });
  } catch (error) {
    loadApi().diag.error(`${SCOPE_NAME}: ${spans.length} spans were not exported`, error);
  }
}
