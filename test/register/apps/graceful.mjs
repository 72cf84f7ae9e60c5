// On SIGTERM it reads its open answer to the end, and runs out of work.
import { once } from 'node:events';
import { FakeListChatModel } from '@langchain/core/utils/testing';

const stream = await new FakeListChatModel({ responses: ['Hi there'] }).stream('Hello?');
const timer = setInterval(() => {}, 1000);
const signal = once(process, 'SIGTERM');
console.log('ready');
await signal;
for await (const _ of stream);
clearInterval(timer);
