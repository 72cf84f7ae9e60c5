import { expect, test } from 'vitest';
import * as names from '../../src/attributes.ts';
import { groupOf, reportOn, runOn } from './run.ts';
import { call, child, request } from './traffic.ts';

const { GEN_AI, GEN_AI_USAGE, GROWTH, IMAGE_USAGE, LLM_USAGE, TOKEN_PART, USAGE } = names;
const usage = (table, input, output) => ({
  [table.input]: input,
  [table.output]: output,
  [table.ratioInput]: input,
  [table.inputOutputRatio]: input / output,
});
const prompt = (estimate, reported) => ({ [TOKEN_PART.context]: estimate, [GEN_AI_USAGE.input]: reported });

test('estimates are marked, and the rows of the table cover the same calls', async () => {
  const root = request({ attributes: { [USAGE.input]: 410, [USAGE.inputEstimated]: 300 } });
  const spans = [root, call(root, { attributes: prompt(100, 110) }), call(root, { attributes: prompt(300) })];
  expect((await groupOf(spans)).tokens).toMatchObject({
    estimated: { context: { calls: 2, mean: 200 }, system: { calls: 0, mean: null } },
    reported: { input: { calls: 1, mean: 110 }, output: { calls: 0, mean: null } },
  });
  const { stdout } = await runOn(spans, 'report');
  expect(stdout).toMatch(/this turn +~100 .* estimate\n +input +110 +reported\n +output +—\n/);
  expect(stdout).toContain('1 of 2 calls');
  expect(stdout).toMatch(/language +~410 +~300 +— +— +—\n/);
});

test("embeddings and another instrumentation's model spans are no calls; a lone call is one", async () => {
  const root = request({ attributes: { [GEN_AI.operation]: 'chat', ...prompt(10, 12) } });
  const other = (operation) => child(root, { attributes: { [GEN_AI.operation]: operation, [GEN_AI_USAGE.input]: 99 } });
  expect(await reportOn([root, other('embeddings'), other('chat')])).toMatchObject({
    warnings: [],
    groups: [{ requests: 1, tokens: { calls: 1, reported: { input: { mean: 12 } } } }],
  });
});

test("each of a client's retries keeps its own calls", async () => {
  const first = request({ id: 'a', status: 'error', duration: 50 });
  const second = request({ id: 'a', traceId: first.traceId, start: 100 });
  const spans = [call(second, { attributes: prompt(20) }), call(first, { attributes: prompt(10) }), second, first];
  const { groups } = await reportOn(spans, '--by', 'status');
  expect(groups.map(({ key, tokens }) => [key, tokens.estimated.context.mean])).toEqual([
    ['completed', 20],
    ['error', 10],
  ]);
});

test('ratios are pooled from tokens, for language, image and both', async () => {
  const withImage = { ...usage(USAGE, 150, 1010), ...usage(LLM_USAGE, 100, 10), ...usage(IMAGE_USAGE, 50, 1000) };
  const noOutput = { [USAGE.input]: 5000, [USAGE.inputEstimated]: 5000 };
  const spans = [withImage, usage(USAGE, 800, 90), noOutput].map((attributes) => request({ attributes }));
  expect((await groupOf(spans)).usage).toMatchObject({
    language: { input: 5900, output: 100, inputOutputRatio: 9, outputShare: 0.1, requestsWithOutput: 2 },
    image: { input: 50, output: 1000, inputOutputRatio: 0.05, imageTokens: null },
    both: { input: 5950, output: 1100, inputOutputRatio: 950 / 1100, outputShare: 1100 / 2050 },
  });
});

test('output whose call reported no input is in the sum and not in the ratio', async () => {
  const attributes = { ...usage(USAGE, 90, 10), [USAGE.input]: undefined, [USAGE.output]: 500 };
  const { stdout } = await runOn([request({ attributes })], 'report');
  expect(stdout).toMatch(/language +— +— +500 +9 : 1 +10%\n.*input is known for 0 and output for 1/);
});

test('growth in a request keeps reported counts and estimates apart', async () => {
  const grown = (ratio, source) =>
    request({ attributes: { [GROWTH.ratio]: ratio, [GROWTH.tokens]: 100, [GROWTH.source]: source } });
  expect((await groupOf([grown(2, 'reported'), grown(9, 'estimated'), request()])).growth.request).toMatchObject({
    reported: { ratio: { count: 1, p50: 2 } },
    estimated: { ratio: { count: 1, p50: 9 } },
  });
});

test('growth in a conversation follows its turns, by estimates throughout if one count is missing', async () => {
  const turn = (conversation, start, ...prompts) => {
    const root = request({ start, attributes: { [GEN_AI.conversationId]: conversation } });
    return [root, ...prompts.map((attributes) => call(root, { attributes }))];
  };
  const spans = [
    turn('a', 2000, prompt(5, 6), prompt(280, 300)),
    turn('a', 0, prompt(5, 6), prompt(90, 100)),
    turn('b', 0, prompt(50, 70)),
    turn('b', 1000, prompt(100)),
    turn('one turn', 0, prompt(1, 1)),
  ];
  expect((await groupOf(spans.flat())).growth.conversation).toMatchObject({
    reported: { ratio: { count: 1, p50: 3 }, tokens: { p50: 200 }, turns: [{ tokens: 100 }, { tokens: 300 }] },
    estimated: { ratio: { count: 1, p50: 2 }, tokens: { p50: 50 } },
  });
});
