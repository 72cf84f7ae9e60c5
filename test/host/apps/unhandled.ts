import { setTimeout as sleep } from 'node:timers/promises';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { RunnableLambda } from '@langchain/core/runnables';
import { DynamicTool } from '@langchain/core/tools';
import { pauseIO, traceRequest } from 'first-text';
import { graphOf, OwnModel, startTracing } from './kit.ts';

// Counts the unhandled rejections of failing work whose promise the application drops, and of the same when it is caught.

startTracing();
const isOn = process.argv[2] === 'on';
const fail = () => Promise.reject(new Error('Failed'));
const model = () => new OwnModel([], fail);
const late = () => new OwnModel(['One', new Error('Failed')]);
const secondRead = (opening) => opening.then((stream) => stream.next().then(() => stream));

/** Each gives the failing promise, in a list so that it is not awaited. */
const WORK = {
  invoke: () => [model().invoke('Hi')],
  generate: () => [model().generate([['Hi'], ['Hi']])],
  stream: () => [model().stream('Hi')],
  chain: () => [model().pipe(new StringOutputParser()).invoke('Hi')],
  batch: () => [model().pipe(new StringOutputParser()).batch(['Hi'])],
  lambda: () => [RunnableLambda.from(fail).invoke('Hi')],
  tool: () => [new DynamicTool({ name: 'fail', description: 'Fails', func: fail }).invoke('Hi')],
  graph: () => [graphOf(fail).invoke({ messages: [] })],
  next: async () => [(await secondRead(late().stream('Hi'))).next()],
  async read() {
    const reader = (await late().stream('Hi')).getReader();
    await reader.read();
    return [reader.read()];
  },
  async values() {
    const iterator = (await late().stream('Hi')).values();
    await iterator.next();
    return [iterator.next()];
  },
  pipeTo: async () => [(await late().stream('Hi')).pipeTo(new WritableStream())],
  transform: () => [
    model()
      .pipe(new StringOutputParser())
      .transform(
        (async function* () {
          yield 'Hi';
        })(),
        {},
      )
      .next(),
  ],
  pauseIO: () => [isOn ? pauseIO('db', fail) : fail()],
  traceRequest: () => [isOn ? traceRequest('chat', fail) : fail()],
};

let count = 0;
process.on('unhandledRejection', () => count++);
const counts = {};
for (const [name, start] of Object.entries(WORK)) {
  for (const how of ['dropped', 'caught']) {
    count = 0;
    const [promise] = await start();
    if (how === 'caught') await promise.catch(() => {});
    for (let waits = 0; waits < (how === 'caught' ? 2 : 50) && count === 0; waits++) await sleep(10);
    counts[`${name}, ${how}`] = count;
  }
}
console.log(JSON.stringify(counts));
