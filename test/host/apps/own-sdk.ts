import { FakeListChatModel } from '@langchain/core/utils/testing';
import { metrics, NodeSDK } from '@opentelemetry/sdk-node';
import { FirstTextHandler, FirstTextInstrumentation, traceStream } from 'first-text';

// Calls a model with and without a wrapper, under an SDK of its own, and prints what that SDK was given.

class Reader extends metrics.MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}
const spans = [];
const reader = new Reader();
const isPatched = process.argv[2] === 'instrumentation';
new NodeSDK({
  autoDetectResources: false,
  spanProcessors: [{ onStart: ({ name }) => spans.push(name), onEnd() {}, async forceFlush() {}, async shutdown() {} }],
  metricReaders: [reader],
  logRecordProcessors: [],
  instrumentations: isPatched ? [new FirstTextInstrumentation()] : [],
}).start();

const config = () => (isPatched ? {} : { callbacks: [new FirstTextHandler()] });
const model = new FakeListChatModel({ responses: ['Yes'] });
await model.invoke('Hi', config());
const stream = traceStream('chat', () => model.stream('Hi', config()));
let text = '';
for await (const chunk of stream) text += chunk.content;

const { wait, tokens } = await stream.stats;
const { scopeMetrics } = (await reader.collect()).resourceMetrics;
const names = scopeMetrics.flatMap((scope) => scope.metrics.map(({ descriptor }) => descriptor.name));
console.log(JSON.stringify({ text, spans, metrics: names, wait, tokens }));
