// Finishes a request, rests for the first argument's milliseconds if any, then blocks for the second's.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ask } from './ask.mjs';

const [restMs, busyMs] = process.argv.slice(2).map(Number);
await ask();
if (restMs > 0) await sleep(restMs);
writeSync(1, 'ready\n');
Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, busyMs);
writeSync(1, 'finished the job\n');
