import { setTimeout as realSleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { deployedRequest, FAULTS, healthyRequest } from '../../examples/scenarios/faults/faults.ts';
import { drain, INSTRUCTIONS, startKit } from '../../examples/scenarios/faults/kit.ts';
import { commandOn, trial } from '../../examples/scenarios/faults/trial.ts';
import { pauseIO, traceStream } from '../../src/index.ts';
import { useTracing } from '../support/tracing.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
useVirtualTime();
vi.setConfig({ testTimeout: 60_000 });

let kit;
beforeAll(async () => {
  kit = await startKit(sleep);
});
afterAll(() => kit.close());

const groupOf = async () => JSON.parse((await commandOn(tracing.spans, 'report', '--json')).stdout).groups[0];

test.each(FAULTS)('$id predicts what the fix gains: $fault', async (fault) => {
  // zlib works on another thread, which the virtual clock would run ahead of on a busy machine.
  const own = await startKit(fault.fault.includes('gzip') ? (ms) => realSleep(30).then(() => sleep(ms)) : sleep);
  onTestFinished(() => own.close());
  const { advice, predictedMs, gainedMs } = await trial(fault, own, () => tracing.spans.splice(0));

  expect(advice.map(({ id }) => id)).toEqual([fault.id]);
  expect(gainedMs).toBeGreaterThan(300);
  expect(Math.abs(predictedMs - gainedMs)).toBeLessThanOrEqual(25);
});

test('a healthy application gets no advice', async () => {
  for (let request = 0; request < 4; request++) await healthyRequest(kit);

  expect(await groupOf()).toMatchObject({ advice: [], blamed: 4, frozen: 0, cache: { hitRate: 2048 / 2100 } });
});

test('after a bad deploy the first 25 lines name the tool, the freezes and the cache, and the gate fails', async () => {
  for (let index = 0; index < 8; index++) await healthyRequest(kit);
  for (let index = 0; index < 8; index++) await deployedRequest(kit, index);
  const args = ['--by', 'version', '--baseline', 'old', '--fail-if-worse', '--slo', 'stall:90%:1s', '--since', '1h'];
  const { code, stdout } = await commandOn(tracing.spans, 'report', ...args);

  const screen = stdout.split('\n').slice(0, 25).join('\n');
  expect(screen).toContain('Worse than old: p50 +500 ms, p95 +500 ms (too few to judge p95)');
  expect(screen).toMatch(/1\. The tool `stock` held up the answer for 900 ms\.\n +Saves ~500 ms/);
  expect(screen).toMatch(/froze: a stall of 3 s.*\n.*2 of 8 requests/);
  expect(screen).toMatch(/missed the prompt cache .* system prompt keeps changing\.\n.*\n +Move what varies/);
  expect(code).toBe(1);
});

test('blame adds up to the wait, and a saving allows for the next slowest tool', async () => {
  await deployedRequest(kit, 1);
  const { blame } = await groupOf();

  expect(blame.filter(({ meanMs }) => meanMs > 1)).toMatchObject([
    { kind: 'tool', name: 'stock', meanMs: 900, savingMs: expect.closeTo(500) },
    { kind: 'model', name: 'gpt-4o-mini', node: 'respond', isAnswer: true, meanMs: 200, savingMs: expect.closeTo(200) },
  ]);
  const { traceId } = tracing.spans[0].spanContext();
  const { stdout } = await commandOn(tracing.spans, 'explain', traceId);
  expect(stdout).toMatch(/900 ms \* .* execute_tool stock/);
  expect(stdout).not.toMatch(/\* .* execute_tool price/);
  expect(stdout).toContain('Saves ~500 ms');
});

test('a call that was never streamed gets a bound, which is called one', async () => {
  await kit.model(kit.answer({ gapMs: 100 })).invoke('Hi');

  expect((await groupOf()).advice).toMatchObject([{ id: 'held-text', savingMs: null, atMostMs: 1100 }]);
  expect((await commandOn(tracing.spans, 'report')).stdout).toContain('Saves at most 1,100 ms (a bound)');
});

test("reasoning before the first chunk is named, with a bound, since the provider's own delay is in it", async () => {
  await drain(kit.model(kit.answer({ firstMs: 2000, usage: { input: 9, output: 510, reasoning: 500 } })).stream('Hi'));

  const { advice, wait } = await groupOf();
  expect(advice).toMatchObject([
    { id: 'reasoning', savingMs: null, atMostMs: 2000, seen: expect.stringContaining('billed but not streamed') },
  ]);
  expect(wait.typical.phasesMs).toEqual({ hidden_reasoning: 2000 });
});

test('a large prompt is named by its largest part, unless it was cached', async () => {
  const history = [
    { role: 'user', content: INSTRUCTIONS.repeat(6) },
    { role: 'assistant', content: 'Yes.' },
  ];
  const ask = (cacheRead) =>
    drain(
      kit
        .model(kit.answer({ firstMs: 900, usage: { input: 12_000, output: 10, cacheRead } }))
        .stream([...history, { role: 'user', content: 'And?' }]),
    );

  await ask(11_000);
  expect((await groupOf()).advice).toEqual([]);
  await ask(0);
  expect((await groupOf()).advice).toMatchObject([
    { id: 'large-prompt', savingMs: null, change: expect.stringContaining('history') },
  ]);
});

const screenOf = async () => (await commandOn(tracing.spans, 'report')).stdout.split('\n').slice(0, 25).join('\n');
const wait = (name, ms) => pauseIO(name, () => sleep(ms));
/** A request that does `first`, and then streams an answer whose first text takes 200 ms. */
const answerAfter = (first, name = 'chat', answering = {}) =>
  drain(
    traceStream(name, async () => {
      await first();
      return kit.model(kit.answer(answering)).stream('Hi');
    }),
  );
/** A request that passes the answer on, and does `between` before the piece with that index. */
const answerAround = (index, between) =>
  drain(
    traceStream('chat', async function* () {
      let pieces = 0;
      for await (const chunk of await kit.model(kit.answer()).stream('Hi')) {
        if (chunk.text && pieces++ === index) await between();
        yield chunk;
      }
    }),
  );

test('slow steps that hide each other are named together, without the quick one beside them', async () => {
  await answerAfter(() => Promise.all([wait('crm', 1500), wait('erp', 1450), wait('flags', 10)]));

  const { advice } = await groupOf();
  expect(advice).toMatchObject([{ id: 'slow-steps', savingMs: expect.closeTo(1490) }]);
  expect(advice[0].seen).toMatch(/^`(crm|erp)` and `(crm|erp)` together held up the answer for 1.5 s$/);
});

test('short steps in a row are named together, apart from one that has advice of its own', async () => {
  await answerAfter(async () => {
    for (const name of 'abcde') await wait(name, 300);
    await wait('search', 900);
  });

  expect((await groupOf()).advice).toMatchObject([
    { id: 'slow-steps', savingMs: expect.closeTo(1500), seen: expect.stringContaining('and 2 more together') },
    { id: 'slow-step', name: 'search', savingMs: expect.closeTo(900) },
  ]);
});

test('time between steps gets advice', async () => {
  await answerAfter(() => wait('sign in', 20).then(() => sleep(900)));

  expect((await groupOf()).advice).toMatchObject([{ id: 'between-steps', savingMs: expect.closeTo(900) }]);
});

test('a slow step that failed is said to have failed', async () => {
  await answerAfter(() => pauseIO('search', () => sleep(1200).then(() => Promise.reject(new Error()))).catch(() => {}));

  expect(await screenOf()).toMatch(/`search` held up the answer for 1.2 s, and then failed.\n +Saves ~1,200 ms/);
});

test('a step that held the text back is named, and no change of stream mode is advised', async () => {
  await answerAround(0, () => wait('moderation', 800));

  expect((await groupOf()).advice).toMatchObject([
    { id: 'held-text', name: 'moderation', savingMs: expect.closeTo(800), change: expect.not.stringContaining('mode') },
  ]);
});

test("a freeze is put down to the model's stream or to the code after it", async () => {
  await answerAfter(() => {}, 'chat', { freezeMs: 2000 });
  await answerAround(3, () => sleep(3000));

  expect((await groupOf()).advice).toMatchObject([
    { seen: expect.stringContaining('2 s'), change: expect.stringContaining('own stream stopped') },
    { seen: expect.stringContaining('3 s'), change: expect.stringContaining('did not stop') },
  ]);
});

test('a busy healthy endpoint does not hide the fault of a quiet one', async () => {
  for (let request = 0; request < 45; request++) await answerAfter(() => {}, 'busy');
  for (let request = 0; request < 5; request++) await answerAfter(() => wait('search', 400), 'quiet');

  expect(await screenOf()).toContain('Saves ~40 ms, and ~400 ms where it is seen · seen in 5 of 50 requests');
});

test('with no advice, the first screen still says where the wait goes', async () => {
  await answerAfter(() => {}, 'chat', { firstMs: 2000 });

  expect(await screenOf()).toMatch(/No change to suggest.* model gpt-4o-mini \(the answer\): 2,000 ms/);
});

test('the first screen names the commonest error and its step, but no step whose failure was got over', async () => {
  const fail = (name) => pauseIO(name, () => Promise.reject(new RangeError()));
  const failLater = () => sleep(500).then(() => Promise.reject(new TypeError()));
  for (const first of [() => fail('index'), () => fail('index'), () => fail('flags').catch(failLater)])
    await answerAfter(first).catch(() => {});

  expect((await groupOf()).failures).toEqual([
    { type: 'RangeError', step: { kind: 'pause', name: 'index' }, requests: 2 },
    { type: 'TypeError', step: null, requests: 1 },
  ]);
  expect(await screenOf()).toContain('The commonest error: 2 failed with RangeError in pause index');
});
