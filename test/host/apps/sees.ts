import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from './describe.ts';
import { handedCases } from './handed.ts';
import { startTracing } from './kit.ts';
import { readingCases } from './reading.ts';

// Prints all that the application sees in each case, and what was traced meanwhile.

const traced = startTracing();
const unhandled = [];
process.on('unhandledRejection', (error) => unhandled.push(describe(error)));

/** Resolves when nothing is left to run. An old LangGraph never answers some reads. */
function stuck() {
  return new Promise((resolve) => {
    onIdle = () => setImmediate(resolve, 'never settles');
  });
}
let onIdle = () => {};
process.on('beforeExit', () => onIdle());

const sees = {};
const requests = {};
for (const [name, play] of Object.entries({ ...(await handedCases(describe)), ...readingCases(describe) })) {
  const result = await Promise.race([play().catch((error) => ({ threw: error })), stuck()]);
  // Work that a reader left behind runs to its end within these turns.
  for (let turn = 0; turn < 12; turn++) await new Promise(setImmediate);
  sees[name] = { result: describe(result, 14), unhandled: unhandled.splice(0) };
  requests[name] = traced.requests.splice(0);
}
await sleep(50);
process.stdout.write(JSON.stringify({ sees, requests, openSpans: traced.open }), () => process.exit());
