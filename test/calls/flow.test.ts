import { StringOutputParser } from '@langchain/core/output_parsers';
import { traceStream } from 'first-text';
import { expect, test } from 'vitest';
import { line, QUESTION, replyWith } from '../support/graphs.ts';
import { drain, PROTOCOLS, says, statsOf, useProvider } from '../support/provider.ts';
import { ours, useTracing } from '../support/tracing.ts';
import { after, sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const paced = (...gaps) => [
  ...[after(400), { text: '' }, after(600), { text: 'Yes,' }],
  ...gaps.flatMap((gap) => [after(gap), { text: ' waterproof' }]),
  { usage: { input: 9, output: 30 } },
];
const FREEZE = paced(50, 2900, 50);
const graph = (node = replyWith(provider.model('m', FREEZE))) => line({ respond: node });
const measured = (start, onChunk?) => statsOf(traceStream('chat', start), onChunk);

test.each(PROTOCOLS)('a freeze and a steady slow stream of the same length differ: %s', async (protocol) => {
  const through = (reply) => measured(() => provider.adapter(protocol, 'm', [reply]).stream('Hi'));

  expect(await through(FREEZE)).toMatchObject({ stallMs: 2900, outputTokensPerSecond: 10, calls: [{ stallMs: 2900 }] });
  expect([tracing.request(), ours(tracing.one('chat m'))]).toMatchObject(
    Array(2).fill({ stall_ms: 2900, output_tokens_per_second: 10 }),
  );
  expect(await through(paced(1000, 1000, 1000))).toMatchObject({ stallMs: 1000, outputTokensPerSecond: 10 });
});

test.each([
  ['a chain', () => provider.model('m', FREEZE).pipe(new StringOutputParser()).stream('Hi')],
  ['messages mode', () => graph().stream(QUESTION, { streamMode: 'messages' })],
  ['events', () => graph().streamEvents(QUESTION, { version: 'v2' })],
])('the stall shows through %s, with no wrapper', async (_name, start) => {
  await drain(start());

  expect([tracing.request().stall_ms, ours(tracing.one('chat m')).stall_ms]).toEqual([2900, 2900]);
});

test('the time that the reader holds a chunk is no stall, and its pace is no speed', async () => {
  const stats = await measured(
    () => provider.model('m', paced(20, 20, 20)).stream('Hi'),
    (chunk) => chunk.text && sleep(2000),
  );

  expect(stats).toMatchObject({ stallMs: 0, outputTokensPerSecond: null });
  expect(stats.calls[0].stallMs).toBeLessThanOrEqual(20);
});

test("a pause in the application's own stream is a stall of the request, and not of the call", async () => {
  const stats = await measured(async function* () {
    let pieces = 0;
    for await (const { text } of await provider.model('m', paced(20, 20, 20)).stream('Hi')) {
      if (text && ++pieces === 3) await sleep(1500);
      yield text;
    }
  });

  expect(stats).toMatchObject({ stallMs: 1520, calls: [{ stallMs: 20 }] });
});

test('an answer in one piece has no stall, and nor has one that the user got whole', async () => {
  expect(await measured(() => provider.model('m', says('Yes.', 100)).stream('Hi'))).toMatchObject({
    stallMs: null,
    outputTokensPerSecond: null,
  });
  const streaming = provider.adapter('anthropic', 'm', [FREEZE], { streaming: true });
  expect(await measured(() => graph(replyWith(streaming)).stream(QUESTION))).toMatchObject({
    stallMs: null,
    calls: [{ stallMs: 2900 }],
  });
});

test.each([
  [{ status: 'Searching the catalogue…' }, ['custom', 'messages'], 25],
  [{ type: 'note', data: { detail: 'Reading 3 reviews' } }, ['custom', 'messages'], 25],
  ['Searching', ['custom', 'messages'], 25],
  [{ status: 'Searching' }, 'custom', 25],
  [{ type: 'tick', id: 'a-1', done: 0.4 }, ['custom', 'messages'], 925],
])('%j, written in %j mode, is first visible at %i ms', async (note, streamMode, visibleMs) => {
  const respond = async (state, config) => {
    await sleep(25);
    config.writer(note);
    await sleep(800);
    return replyWith(provider.model('m', says('Yes, it is waterproof.', 100)))(state);
  };

  expect(await measured(() => graph(respond).stream(QUESTION, { streamMode }))).toMatchObject({
    firstVisibleTextMs: visibleMs,
    firstAnswerTextMs: streamMode === 'custom' ? null : 925,
  });
});
