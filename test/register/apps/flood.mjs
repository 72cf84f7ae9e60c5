// Ends spans of 2 kB in two equal rounds, and prints the resident memory of all threads after each.
import { trace } from '@opentelemetry/api';
import { traceRequest } from 'first-text';

const tracer = trace.getTracer('app');
for (const round of [1, 2]) {
  await traceRequest(`round ${round}`, async () => {
    for (let count = 0; count < 100_000; count++) {
      tracer.startSpan('step', { attributes: { text: String(count).padEnd(2000) } }).end();
      if (count % 1000 === 0) await new Promise(setImmediate);
    }
  });
  console.log(process.memoryUsage.rss());
}
