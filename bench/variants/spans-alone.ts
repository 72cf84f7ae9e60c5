import { context, trace } from '@opentelemetry/api';
import { BatchSpanProcessor, type ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { FirstTextInstrumentation } from 'first-text';
import { exporter, startTracing } from '../worker/sdk.ts';
import type { Installed } from './installed.ts';

/** What the SDK takes to make and export our spans: the first request's are copied after each later one, with nothing patched. */
export function install(): Installed {
  const recorded: ReadableSpan[] = [];
  let instrumentation: FirstTextInstrumentation | undefined = new FirstTextInstrumentation();
  class Recorder extends BatchSpanProcessor {
    override onEnd(span: ReadableSpan): void {
      if (instrumentation) recorded.push(span);
      super.onEnd(span);
    }
  }
  const { provider, flush } = startTracing({ processor: new Recorder(exporter, { maxQueueSize: 1e6 }) });
  const tracer = provider.getTracer('first-text');

  function copy({ name, kind, startTime, endTime, attributes, events }: ReadableSpan): void {
    const span = tracer.startSpan(name, { kind, startTime });
    trace.setSpan(context.active(), span);
    span.setAttributes(attributes);
    for (const event of events) span.addEvent(event.name, event.attributes, event.time);
    span.end(endTime);
  }

  function afterRequest(): void {
    if (!instrumentation) recorded.forEach(copy);
    instrumentation?.disable();
    instrumentation = undefined;
  }
  return { flush, afterRequest };
}
