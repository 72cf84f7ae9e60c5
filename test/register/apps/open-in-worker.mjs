// A worker leaves a request open, and runs out of work.
import { writeSync } from 'node:fs';
import { isMainThread, Worker } from 'node:worker_threads';

if (isMainThread) {
  new Worker(new URL(import.meta.url));
} else {
  process.on('beforeExit', () => writeSync(1, 'beforeExit\n'));
  await (await import('./ask.mjs')).startAsking();
}
