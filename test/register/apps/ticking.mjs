// Finishes a request, then prints the time again and again. With `exit` its work runs out at once.
import { writeSync } from 'node:fs';
import { ask } from './ask.mjs';

const tick = () => writeSync(1, `${Date.now()}\n`);
await ask();
tick();
const timer = setInterval(tick, 20);
if (process.argv.includes('exit')) timer.unref();
