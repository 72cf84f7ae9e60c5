// Finishes three requests, leaves a fourth open, and ends in the way that its argument names.
import { writeSync } from 'node:fs';
import { ask, startAsking } from './ask.mjs';

const say = (line) => writeSync(1, `${line}\n`);
const stayUp = () => setInterval(() => {}, 1000);
const awaitSignal = () => {
  stayUp();
  say('ready');
};

const ENDINGS = {
  'running out of work': () => process.on('beforeExit', () => say('beforeExit')),
  'process.exit()': () => process.exit(3),
  'an uncaught exception': () =>
    setTimeout(() => {
      throw new Error('crash');
    }),
  'an unhandled rejection': () => void Promise.reject(new Error('crash')),
  'a signal to itself': () => {
    process.kill(process.pid, 'SIGTERM');
    say('ran on');
  },
  'a signal': awaitSignal,
  'a handler that exits': () => {
    process.prependOnceListener('SIGTERM', () => setTimeout(() => process.exit(7), 50));
    awaitSignal();
  },
  // As the library signal-exit does.
  'a handler that raises the signal again if it is the only one': () => {
    process.on('SIGTERM', function handler() {
      if (process.listenerCount('SIGTERM') > 1) return;
      process.off('SIGTERM', handler);
      process.kill(process.pid, 'SIGTERM');
    });
    awaitSignal();
  },
};

process.on('exit', (code) => say(`exit ${code}`));
await ask(3);
await startAsking();
ENDINGS[process.argv[2]]();
