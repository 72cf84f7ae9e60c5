// Prints what an application can see of the modules that it imports.
import { existsSync } from 'node:fs';
import * as messages from '@langchain/core/messages';
import * as runnables from '@langchain/core/runnables';
import * as direct from './node_modules/@langchain/core/dist/runnables/index.js';

console.log((await import('./require-keys.cjs')).default);
console.log(Object.keys(messages), Object.keys(runnables), direct.Runnable === runnables.Runnable);
console.log(runnables === (await import('@langchain/core/runnables')));
console.log(existsSync(new URL(import.meta.resolve('@langchain/core/runnables'))));
console.log(await import('@langchain/core/no-such-module').catch(({ code }) => code));
