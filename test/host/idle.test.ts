import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { FirstTextHandler, pauseIO, traceStream } from 'first-text';
import { createAgent } from 'langchain';
import { beforeEach, expect, test, vi } from 'vitest';
import { CALLS_LOOKUP, line, lookup, QUESTION, replyWith } from '../support/graphs.ts';
import { drain, statsOf, useProvider } from '../support/provider.ts';
import { millisecondsOf, useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const provider = useProvider();

const IDLE_MS = 400;
beforeEach(() => tracing.instrumentation.setConfig({ idleTimeoutMs: IDLE_MS }));
const model = () => provider.model('m', [{ text: 'One' }, { text: ' two' }, { text: ' three' }, { text: ' four' }]);

test.each([
  ['a model stream', () => model().stream('Hi')],
  ['a graph stream', () => line({ respond: replyWith(model()) }).stream(QUESTION, { streamMode: 'messages' })],
  ['a traced stream', () => traceStream('chat', () => model().stream('Hi'))],
  [
    'a stream that only the handler sees',
    () => {
      tracing.instrumentation.disable();
      return model().stream('Hi', { callbacks: [new FirstTextHandler({ idleTimeoutMs: IDLE_MS })] });
    },
  ],
])('%s that is dropped ends as abandoned, at its last activity', async (_name, start) => {
  const startedAt = performance.now();
  await (await start()).next();
  await vi.waitFor(() => expect(tracing.request().status).toBe('abandoned'), 10_000);

  expect(millisecondsOf(tracing.requests()[0].duration)).toBeLessThan(performance.now() - startedAt - IDLE_MS + 5);
});

test('a slow model, a long tool or a long pause is never cut off, read or not', async () => {
  tracing.instrumentation.setConfig({ idleTimeoutMs: 250 });
  const agent = createAgent({
    model: provider.model('m', [CALLS_LOOKUP], [{ wait: 600 }, { text: 'Yes' }]),
    tools: [lookup(() => sleep(600, 'Found'))],
  });
  const stream = traceStream('chat', async () => {
    await pauseIO('db', () => sleep(600));
    return agent.stream(QUESTION);
  });
  await sleep(1500);

  expect(await statsOf(stream)).toMatchObject({ status: 'completed' });
});

test('a pending read keeps a request open through a wait that nothing marks', async () => {
  tracing.instrumentation.setConfig({ idleTimeoutMs: 100 });
  await drain(line({ think: () => sleep(400, {}), respond: replyWith(model()) }).stream(QUESTION));

  expect(tracing.request().status).toBe('completed');
});

test('a stream that is dropped after a slow start lets go of its signal', async () => {
  const { signal } = new AbortController();
  async function* slow() {
    yield await sleep(300, 'One');
    yield ' two';
  }
  await traceStream('chat', slow, { signal, idleTimeoutMs: 50 }).next();
  await vi.waitFor(() => expect(tracing.request().status).toBe('abandoned'), 10_000);

  expect(getEventListeners(signal, 'abort')).toEqual([]);
});
