// Tries each piece of advice on a scripted application, with real timers. Usage: npm run demo:advice
import { setTimeout as sleep } from 'node:timers/promises';
import { NodeSDK } from '@opentelemetry/sdk-node';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { FirstTextInstrumentation } from 'first-text';
import { deployedRequest, FAULTS, healthyRequest } from './faults.ts';
import { startKit } from './kit.ts';
import { commandOn, trial } from './trial.ts';

const DEPLOY_REQUESTS = 12;

const spans: ReadableSpan[] = [];
const nothing = async (): Promise<void> => {};
new NodeSDK({
  serviceName: 'shop',
  autoDetectResources: false,
  spanProcessors: [{ onStart() {}, onEnd: (span) => spans.push(span), forceFlush: nothing, shutdown: nothing }],
  instrumentations: [new FirstTextInstrumentation()],
  logRecordProcessors: [],
  metricReaders: [],
}).start();
const kit = await startKit(sleep);

console.log('| Advice | Fault | Fix | Predicted | Gained |\n|---|---|---|---|---|');
for (const fault of FAULTS) {
  const { predictedMs, gainedMs } = await trial(fault, kit, () => spans.splice(0));
  console.log(
    `| \`${fault.id}\` | ${fault.fault} | ${fault.fix} | ${predictedMs?.toFixed(0) ?? '—'} ms | ${gainedMs.toFixed(0)} ms |`,
  );
}

for (let index = 0; index < DEPLOY_REQUESTS; index++) await healthyRequest(kit);
for (let index = 0; index < DEPLOY_REQUESTS; index++) await deployedRequest(kit, index);
const { stdout } = await commandOn(
  spans,
  'report',
  '--by',
  'version',
  '--baseline',
  'old',
  '--html',
  'out/deploy.html',
);
console.log(`\nAfter a bad deploy (the page is out/deploy.html):\n\n${stdout}`);
await kit.close();
