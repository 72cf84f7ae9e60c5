// Starts an SDK of its own, perhaps through another copy of the API, and prints the spans that this SDK got.
import { createRequire } from 'node:module';
import { propagation, trace } from '@opentelemetry/api';
import { NodeSDK, node, tracing } from '@opentelemetry/sdk-node';
import { ask } from './ask.mjs';

const earlyTracer = trace.getTracer('app');
await ask();

const exporter = new tracing.InMemorySpanExporter();
const spanProcessors = [new tracing.SimpleSpanProcessor(exporter)];
const textMapPropagator = { inject() {}, extract: (context) => context, fields: () => ['x-mine'] };
if (process.argv[2] === 'NodeSDK') {
  new NodeSDK({ spanProcessors, textMapPropagator, autoDetectResources: false }).start();
} else {
  const otherApi = createRequire(`${import.meta.dirname}/other/`)('@opentelemetry/api');
  otherApi.trace.setGlobalTracerProvider(new node.NodeTracerProvider({ spanProcessors }));
  otherApi.propagation.setGlobalPropagator(textMapPropagator);
}
// As without us, a third SDK is refused.
const isThirdTaken = trace.setGlobalTracerProvider(new node.NodeTracerProvider());

await earlyTracer.startActiveSpan('outer', (span) => ask(2).then(() => span.end()));
const spans = exporter.getFinishedSpans();
const outerId = spans.find(({ name }) => name === 'outer')?.spanContext().spanId;
const requests = spans.filter(({ attributes }) => attributes['first_text.request']);
const nested = requests.map(({ parentSpanContext }) => parentSpanContext?.spanId === outerId);
console.log(JSON.stringify({ nested, fields: propagation.fields(), isThirdTaken }));
