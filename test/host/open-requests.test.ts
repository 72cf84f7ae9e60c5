import { once } from 'node:events';
import { createServer } from 'node:http';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { FirstTextHandler, pauseIO, traceRequest, traceStream } from 'first-text';
import { createAgent } from 'langchain';
import { expect, onTestFinished, test } from 'vitest';
import { CALLS_LOOKUP, line, lookup, QUESTION, replyWith } from '../support/graphs.ts';
import { drain, useProvider } from '../support/provider.ts';
import { ours, useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const provider = useProvider();

/** Work waits at `gate.pass()` until the test opens it. */
function newGate() {
  const gate = {};
  const opened = new Promise((resolve) => (gate.open = resolve));
  gate.reached = new Promise((resolve) => {
    gate.pass = () => {
      resolve();
      return opened;
    };
  });
  return gate;
}
const quick = () => provider.model('quick', [{ text: 'One' }, { text: ' two' }, { text: ' three' }, { text: ' four' }]);
const held = (gate) => provider.model('m', [{ wait: gate.pass }, { text: 'Yes' }]);
const readOne = async (gate, opening) => {
  const stream = await opening;
  await stream.next();
  await gate.pass();
  return drain(stream);
};
function handlerAlone() {
  tracing.instrumentation.disable();
  return { callbacks: [new FirstTextHandler()] };
}

test.each([
  ['an invoked model', (gate) => held(gate).invoke('Hi')],
  ['a stream that is opening', (gate) => drain(held(gate).stream('Hi'))],
  ['a stream that nobody reads', (gate) => readOne(gate, quick().pipe(new StringOutputParser()).stream('Hi'))],
  [
    'a finished graph whose stream is unread',
    (gate) => readOne(gate, line({ respond: replyWith(quick()) }).stream(QUESTION, { streamMode: 'messages' })),
  ],
  [
    'a graph in a node of its own code',
    (gate) => line({ respond: replyWith(quick()), wait: () => gate.pass() }).invoke(QUESTION),
  ],
  ['events', (gate) => drain(line({ respond: replyWith(held(gate)) }).streamEvents(QUESTION, { version: 'v2' }))],
  [
    'an agent in a tool',
    (gate) =>
      createAgent({
        model: provider.model('m', [CALLS_LOOKUP], [{ text: 'Yes' }]),
        tools: [lookup(() => gate.pass())],
      }).invoke(QUESTION),
  ],
  ['a batch', (gate) => held(gate).pipe(new StringOutputParser()).batch(['Hi'])],
  ['traceRequest in a pause', (gate) => traceRequest('chat', () => pauseIO('db', gate.pass))],
  [
    'traceStream in its start',
    (gate) => drain(traceStream('chat', () => gate.pass().then(() => quick().stream('Hi')))),
  ],
  [
    'a graph that only the handler sees',
    (gate) => line({ respond: replyWith(held(gate)) }).invoke(QUESTION, handlerAlone()),
  ],
  [
    'an HTTP exchange',
    async (gate) => {
      const server = createServer(async (_request, response) => {
        const { text } = await quick().invoke('Hi');
        await gate.pass();
        response.end(text);
      }).listen(0, '127.0.0.1');
      onTestFinished(() => void server.close());
      await once(server, 'listening');
      return (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
    },
  ],
])('endOpenRequests ends %s at once, and the work goes on', async (_name, start) => {
  const gate = newGate();
  const work = start(gate);
  await gate.reached;
  expect(tracing.requests()).toEqual([]);

  tracing.instrumentation.endOpenRequests();

  expect([tracing.request().status, [...tracing.open]]).toEqual(['abandoned', []]);
  gate.open();
  await work;
  expect(new Set(tracing.spans).size).toBe(tracing.spans.length);
});

test('endOpenRequests leaves a finished request as it was, and ends the call that it left running', async () => {
  const gate = newGate();
  let title = {};
  await traceRequest('chat', async () => {
    const reply = await quick().invoke('Hi');
    title = held(gate).invoke('Hi');
    return reply;
  });
  await gate.reached;
  tracing.instrumentation.endOpenRequests();

  expect([tracing.request().status, ours(tracing.one('chat m')).status]).toEqual(['completed', 'abandoned']);
  gate.open();
  await title;
});

test.each([
  ['a node', (action) => line({ action }).invoke(QUESTION)],
  ['traceRequest', (action) => traceRequest('route', action)],
])("a stream's stats can be awaited inside %s", async (_name, around) => {
  let stats = {};
  await around(async () => {
    const stream = traceStream('chat', () => quick().stream('Hi'));
    await drain(stream);
    stats = await stream.stats;
    return {};
  });

  expect(stats).toMatchObject({ status: 'completed', firstAnswerTextMs: expect.any(Number) });
});

test.each(['invoke', 'stream'])('an awaited graph outlasts a long unmarked node after model.%s', async (how) => {
  tracing.instrumentation.setConfig({ idleTimeoutMs: 50 });
  const plan = () => (how === 'stream' ? drain(quick().stream('Hi')) : quick().invoke('Hi')).then(() => ({}));
  const job = () => new Promise((resolve) => setTimeout(resolve, 400, {}));
  await line({ plan, job, respond: replyWith(provider.model('m', [{ text: 'Done' }])) }).invoke(QUESTION);

  expect(tracing.request()).toMatchObject({ status: 'completed', 'answer.model': 'm' });
});
