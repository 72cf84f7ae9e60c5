import { trace } from '@opentelemetry/api';
import { pauseIO, traceStream } from 'first-text';
import { expect, test, vi } from 'vitest';
import { commandOn } from '../../examples/scenarios/faults/trial.ts';
import { MAX_HELD_SPANS, MAX_HOLD_MS } from '../../src/emit/held-spans.ts';
import { line, lookup, QUESTION, replyWith, SlowRetriever } from '../support/graphs.ts';
import { drain, says, useProvider } from '../support/provider.ts';
import { millisecondsOf, ours, useTracing } from '../support/tracing.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const respond = () => replyWith(provider.model('m', says('Yes, it is waterproof.', 100, 50)));
const run = (nodes) => drain(line({ ...nodes, respond: respond() }).stream(QUESTION, { streamMode: 'messages' }));
const waited = () =>
  Object.fromEntries(
    tracing.spans.flatMap((span) => (ours(span).waited_ms ? [[span.name, ours(span).waited_ms]] : [])),
  );
const blame = async () => JSON.parse((await commandOn(tracing.spans, 'report', '--json')).stdout).groups[0].blame;

test('each span has its own part of the wait, and they add up to the mark with the time outside them', async () => {
  const search = lookup(() => sleep(30).then(() => new SlowRetriever(200).invoke('jacket').then(() => 'found')));
  const look = async () => {
    await sleep(40);
    await Promise.all([search.invoke({ id: 7 }), pauseIO('beside', () => sleep(90))]);
    return {};
  };
  const graph = line({ look, respond: respond() });
  await drain(traceStream('chat', () => sleep(60).then(() => graph.stream(QUESTION, { streamMode: 'messages' }))));

  expect(waited()).toEqual({ look: 40, 'execute_tool lookup': 30, retrieval: 200, 'chat m': 100 });
  expect(tracing.request()).toMatchObject({ answer_ms: 430, 'waited.outside_ms': 60, 'wait.tool_ms': 230 });
  expect(millisecondsOf(tracing.one('beside').duration)).toBeCloseTo(90);
});

test('a call that is its own request has the whole wait', async () => {
  await drain(provider.model('m', says('Yes, it is.', 100)).stream('Hi'));

  expect(tracing.request()).toMatchObject({ waited_ms: 100, 'waited.outside_ms': 0 });
  expect(await blame()).toMatchObject([{ kind: 'model', name: 'm', meanMs: 100 }]);
});

test("a long request's spans are sent while it runs, and its own span keeps their shares", async () => {
  const first = () => sleep(500, {});
  const long = async () => {
    await sleep(MAX_HOLD_MS);
    await vi.waitFor(() => tracing.one('first'), 5000);
    return {};
  };
  await run({ first, long });

  expect(tracing.request()).toMatchObject({
    'waited.early_span_ids': [tracing.one('first').spanContext().spanId],
    'waited.early_ms': [500],
  });
  expect((await blame()).map(({ name, meanMs }) => [name, meanMs])).toEqual([
    ['long', MAX_HOLD_MS],
    ['first', 500],
    ['m', 100],
  ]);
}, 15_000);

test('a request of many steps holds few spans, and loses no blame', async () => {
  let mostOpen = 0;
  const many = async () => {
    for (let step = 0; step < MAX_HELD_SPANS * 2; step++) {
      await pauseIO('read', () => (step % 64 ? undefined : sleep(10)));
      mostOpen = Math.max(mostOpen, tracing.open.size);
    }
    return {};
  };
  await run({ many });

  expect(mostOpen).toBeLessThanOrEqual(MAX_HELD_SPANS + 2);
  expect((await blame())[1]).toMatchObject({
    kind: 'pause',
    name: 'read',
    meanMs: 40,
    savingMs: expect.closeTo(40, 0),
  });
});

test('a request that lost a span of its critical path is left out of the blame', async () => {
  await run({ look: () => sleep(500, {}) });
  tracing.spans.splice(tracing.spans.indexOf(tracing.one('look')), 1);

  expect(await blame()).toEqual([]);
});

test("explain names another instrumentation's span in a node's own time", async () => {
  const load = async () => {
    const query = trace
      .getTracer('database')
      .startSpan('SELECT orders', { startTime: tracing.open.values().next().value.startTime });
    await sleep(300);
    query.end(millisecondsOf(query.startTime) + 280);
    return {};
  };
  await run({ load });
  const { stdout } = await commandOn(tracing.spans, 'explain', tracing.spans[0].spanContext().traceId);

  expect(stdout).toContain('In your own code in load: SELECT orders took 280 ms of the wait.');
});

test('--by node charges an error to the node that failed', async () => {
  const check = () => Promise.reject(new Error('no'));
  await run({});
  await expect(drain(line({ respond: respond(), check }).stream(QUESTION))).rejects.toThrow();
  await expect(
    drain(line({ ask: replyWith(provider.model('down', { status: 500 })) }).stream(QUESTION)),
  ).rejects.toThrow();
  await drain(traceStream('chat', () => line({ check }).stream(QUESTION))).catch(() => {});
  const { groups } = JSON.parse((await commandOn(tracing.spans, 'report', '--json', '--by', 'node')).stdout);

  expect(groups.map(({ key, statuses }) => [key, statuses.error])).toEqual([
    ['ask', 1],
    ['check', 1],
    ['respond', 1],
  ]);
});
