import { RunnableLambda } from '@langchain/core/runnables';
import { pauseIO, traceRequest, traceStream } from 'first-text';
import { expect, test } from 'vitest';
import { MAX_ID_LENGTH } from '../../src/observe/ids.ts';
import { Attempts } from '../../src/record/attempts.ts';
import { MAX_RUNS } from '../../src/record/request-record.ts';
import { line, QUESTION, replyWith } from '../support/graphs.ts';
import { BLANKS_THEN_TEXT, drain, statsOf, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';
import { useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const boom = () => {
  throw new RangeError('Boom');
};
const start = () =>
  line({ respond: replyWith(provider.model('m', BLANKS_THEN_TEXT)) }).stream(QUESTION, { streamMode: 'messages' });

/** Twice, to show that a fault is reported once. */
async function twice(options) {
  await drain(traceStream('chat', start, options));
  const stream = traceStream('chat', start, options);
  expect((await drain(stream)).map(([chunk]) => chunk.text).join('')).toBe(' Hello there');
  return stream.stats;
}
const WHOLE = { status: 'completed', firstAnswerTextMs: 120, tokens: { input: 12 } };

test.each([
  ['isUseful', { isUseful: boom }, { ...WHOLE, firstUsefulMs: null }],
  ['counting tokens', { countTokens: boom }, { ...WHOLE, tokens: { input: 12, parts: null } }],
  ['getText', { getText: boom }, { firstAnswerTextMs: null, firstChunkMs: 20, tokens: { input: 12 } }],
  ['redact', { captureContent: true, redact: boom }, WHOLE],
  [
    'counting allTools',
    {
      allTools: [
        {
          name: 'lookup',
          get schema() {
            return boom();
          },
        },
      ],
    },
    WHOLE,
  ],
])('a fault in %s costs only its own figure, and is reported once', async (what, options, expected) => {
  expect(await twice(options)).toMatchObject(expected);
  expect(tracing.takeWarnings()).toEqual([`first-text: ${what} threw RangeError; what depends on it is left out`]);
});

test('a fault in answerFrom costs only the answer', async () => {
  expect(await twice({ answerFrom: boom })).toMatchObject({
    firstAnswerTextMs: null,
    firstChunkMs: 20,
    tokens: { input: 12 },
  });
  expect(tracing.takeWarnings()).toEqual([
    expect.stringContaining('answerFrom threw'),
    expect.stringContaining('matched no model call'),
  ]);
});

test('a hook that returns a promise is not taken for a yes, and its rejection reaches nobody', async () => {
  expect(await twice({ isUseful: async () => boom() })).toMatchObject({ ...WHOLE, firstUsefulMs: null });
  expect(tracing.takeWarnings()).toEqual([expect.stringContaining('isUseful returned a promise')]);
});

test.each(['onStart', 'onEnd'])('a span processor that throws in %s reaches nobody', async (hook) => {
  tracing.processor = { [hook]: boom };

  expect(await twice({})).toMatchObject(WHOLE);
  expect(tracing.takeWarnings()).toEqual([expect.stringMatching(/a span threw RangeError/)]);
});

test("a pause's usage hook that throws leaves its result alone", async () => {
  expect(await pauseIO('draw', () => 7, { kind: 'image', usage: boom })).toBe(7);
  expect(tracing.takeWarnings()).toHaveLength(1);
});

test('chunks of a strange shape are passed on, and the text after them is still marked', async () => {
  const circular = { messages: [] };
  circular.self = circular;
  const { proxy, revoke } = Proxy.revocable({}, {});
  const chunks = [
    circular,
    Object.create(null),
    Symbol('s'),
    1n,
    { type: 'ai', content: [null, 3, { type: 'text', text: {} }] },
    {
      get content() {
        return boom();
      },
    },
    [proxy],
    'Yes',
  ];
  revoke();
  const stream = traceStream('chat', async function* () {
    yield* chunks;
  });

  expect((await drain(stream)).map((chunk) => chunks.indexOf(chunk))).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  expect(await stream.stats).toMatchObject({ status: 'completed', chunks: 8, firstAnswerTextMs: 0 });
  expect(tracing.takeWarnings()).toEqual([
    expect.stringContaining('reading a chunk threw RangeError'),
    expect.stringContaining('reading a chunk threw TypeError'),
  ]);
});

test.each([
  ['too long', 'x'.repeat(MAX_ID_LENGTH + 1), 'longer than 128'],
  ['no id', '<script>', 'characters that no id has'],
])('a request id that is %s is replaced, and said so', async (_name, id, warning) => {
  const stats = await statsOf(traceStream('chat', start, { headers: { 'X-Request-Id': id } }));

  expect(stats.requestId).toMatch(/^[0-9a-f-]{36}$/);
  expect(tracing.takeWarnings()).toEqual([expect.stringContaining(warning)]);
});

test('past its limit, isUseful is not asked again', async () => {
  let asked = 0;
  const stream = traceStream(
    'chat',
    async function* () {
      for (let piece = 0; piece < 30; piece++) yield 'x'.repeat(100_000);
    },
    { isUseful: () => asked++ < 0 },
  );

  expect(await statsOf(stream)).toMatchObject({ chunks: 30, firstUsefulMs: null });
  expect(asked).toBe(11);
});

test('past the limit on events, attempts are still counted', () => {
  const attempts = new Attempts();
  for (let at = 0; at < 150; at++) {
    attempts.begin({ at });
    attempts.fail({ status: 503 }, { at });
  }

  expect([attempts.count, attempts.failed.length]).toEqual([150, 100]);
});

test('past the limit on runs, the work goes on, the mark stays and the totals are left out', async () => {
  const step = RunnableLambda.from((count) => count + 1);
  const count = await traceRequest('chat', async ({ delivered }) => {
    let total = 0;
    delivered('Counting');
    for (let run = 0; run < MAX_RUNS + 9; run++) total = await step.invoke(total);
    return total;
  });

  expect(count).toBe(MAX_RUNS + 9);
  expect(tracing.request()).toMatchObject({ dropped_runs: 10, answer_ms: 0 });
  expect(tracing.request()).not.toHaveProperty(['time.app_ms']);
  expect(tracing.takeWarnings()).toEqual([expect.stringContaining('more than 50000 runs')]);
}, 120_000);
