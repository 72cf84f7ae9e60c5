// Two workers finish three requests each, and end in the way that the argument names.
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

if (isMainThread) {
  const ending = process.argv[2];
  const workers = [1, 2].map(() => new Worker(new URL(import.meta.url), { workerData: ending }));
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  if (ending === 'terminated') for (const worker of workers) worker.terminate();
  if (ending === 'ended by the exit of the process') process.exit();
} else {
  await (await import('./ask.mjs')).ask(3);
  parentPort.postMessage('done');
  if (workerData === 'exiting') process.exit();
  if (workerData !== 'out of work') setInterval(() => {}, 1000);
}
