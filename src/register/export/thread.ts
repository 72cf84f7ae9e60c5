// The export thread. It holds the exporters, the resource and the metrics' totals for all of the application's threads.
import { Console } from 'node:console';
import { writeSync } from 'node:fs';
import { Writable } from 'node:stream';
import { BroadcastChannel, type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { loadApi, loadSdk } from '../load.ts';
import { hasUnsent, type Message, STATE, type ThreadData } from './messages.ts';
import { MetricSender } from './metric-sender.ts';
import { spanExporters } from './span-exporters.ts';
import { SpanSender } from './span-sender.ts';

const { state, channelName, argv } = workerData as ThreadData;
const owner = parentPort as MessagePort;
const workers = new BroadcastChannel(channelName);
Atomics.store(state, STATE.isListening, 1);
Atomics.notify(state, STATE.isListening);
process.on('exit', () => Atomics.store(state, STATE.hasStopped, 1));

// For the process detector, where the user asks for it.
process.argv = argv;
// A worker's own console writes by way of the main thread, which is blocked during an exit.
globalThis.console = new Console(directTo(1), directTo(2));

const spans = new SpanSender(spanExporters(), startSdk(), (count) => settle(STATE.unsentSpans, count));
const metrics = new MetricSender((count) => settle(STATE.unsentMeasurements, count));
let hadUnsent = false;

owner.on('message', receive);
workers.onmessage = (event) => receive((event as { data: Message }).data);

function receive(message: Message): void {
  tellOwnerOfChange();
  if (message.type === 'span') spans.add(message.span);
  else if (message.type === 'measurement') metrics.record(message.instrument, message.point);
  else if (message.type === 'observation') metrics.observe(message.instrument, message.points);
  else void flush(message.done);
}

async function flush(done: Int32Array): Promise<void> {
  // What workers posted earlier may still be waiting on their channel.
  const nextFromWorkers = () => receiveMessageOnPort(workers as unknown as MessagePort);
  for (let next = nextFromWorkers(); next; next = nextFromWorkers()) receive(next.message);
  await Promise.all([spans.flush(), metrics.flush()]);
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
}

function settle(counter: number, count: number): void {
  Atomics.sub(state, counter, count);
  tellOwnerOfChange();
}

function tellOwnerOfChange(): void {
  if (hadUnsent === hasUnsent(state)) return;
  hadUnsent = !hadUnsent;
  owner.postMessage(hadUnsent);
}

/** The SDK sets up metrics and the resource from the `OTEL_*` variables. It shows its resource only on a span. */
function startSdk(): ReadableSpan['resource'] {
  const { trace, SamplingDecision } = loadApi();
  const done = async (): Promise<void> => {};
  new (loadSdk().NodeSDK)({
    sampler: { shouldSample: () => ({ decision: SamplingDecision.RECORD }) },
    spanProcessors: [{ onStart() {}, onEnd() {}, forceFlush: done, shutdown: done }],
  }).start();
  return (trace.getTracer('').startSpan('') as unknown as ReadableSpan).resource;
}

function directTo(descriptor: number): Writable {
  return new Writable({
    write(chunk: Buffer, _, next): void {
      try {
        writeSync(descriptor, chunk);
      } catch {
        // A pipe that is full or closed costs this one line.
      }
      next();
    },
  });
}
