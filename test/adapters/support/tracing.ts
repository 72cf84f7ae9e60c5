import { trace } from '@opentelemetry/api';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { FirstTextInstrumentation } from 'first-text';
import { afterAll, vi } from 'vitest';

/** Starts an SDK. The function that it returns runs some work in a trace of its own, so that tests can overlap. */
export function startTracing(...processors) {
  const exporter = new InMemorySpanExporter();
  const sdk = new NodeSDK({
    autoDetectResources: false,
    spanProcessors: [new SimpleSpanProcessor(exporter), ...processors],
    metricReaders: [],
    logRecordProcessors: [],
    instrumentations: [new FirstTextInstrumentation()],
  });
  sdk.start();
  afterAll(() => sdk.shutdown());

  return (work) =>
    trace.getTracer('test').startActiveSpan('test', async (root) => {
      const error = await work().then(
        () => undefined,
        (thrown) => thrown,
      );
      const ours = () =>
        exporter
          .getFinishedSpans()
          .filter((span) => span.spanContext().traceId === root.spanContext().traceId)
          .filter((span) => span.instrumentationScope.name === 'first-text');
      const request = await vi.waitUntil(() => ours().find((span) => span.attributes['first_text.request']), {
        timeout: 10_000,
        interval: 10,
      });
      const calls = ours().filter((span) => /^(chat|text_completion)\b/.test(span.name));
      return { error, request, calls, spans: ours() };
    });
}
