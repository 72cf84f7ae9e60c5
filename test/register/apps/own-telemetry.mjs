// Uses the API for spans and metrics of its own, and exits.
import { createTraceState, metrics, ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { ask } from './ask.mjs';

const meter = metrics.getMeter('app');
meter.createCounter('orders').add(2, { shop: 'north' });
meter.createObservableGauge('queue').addCallback((result) => result.observe(5));
const pool = meter.createObservableUpDownCounter('pool');
meter.addBatchObservableCallback((result) => result.observe(pool, 7), [pool]);

const remote = { traceId: 'a'.repeat(32), spanId: 'b'.repeat(16), traceFlags: 1, traceState: createTraceState('k=v') };
const options = { links: [{ context: remote }], attributes: { one: 1, two: 2 } };
trace
  .getTracer('app')
  .startSpan('checkout', options, trace.setSpanContext(ROOT_CONTEXT, remote))
  .addEvent('paid')
  .end();
await ask(2);
process.exit();
