import { calcPrice } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { CACHED, GEN_AI, GEN_AI_USAGE, STATUS, TOKEN_PART } from '../../src/attributes.ts';
import { expectRefusal, groupOf, runOn, tempFile } from './run.ts';
import { call, EPOCH_MS, request } from './traffic.ts';

const root = request({ answer: 100 });
const using = (model, usage, attributes = {}) =>
  call(root, {
    attributes: {
      [GEN_AI.requestModel]: model,
      ...Object.fromEntries(Object.entries(usage).map(([name, tokens]) => [GEN_AI_USAGE[name], tokens])),
      ...attributes,
    },
  });
const MILLION = { input: 1e6, output: 1e6 };

test.each([
  ['openai', 'gpt-4o', 3000],
  ['anthropic', 'claude-sonnet-4-5', 3000],
  ['anthropic', 'claude-sonnet-4-5', 300_000],
  ['gcp.gemini', 'gemini-2.5-pro', 300_000],
  ['x_ai', 'grok-3', 3000],
])("%s's %s with %i tokens costs what the table's own calculation says", async (provider, model, input) => {
  const usage = { input, output: 200, cacheRead: 1000, cacheCreation: 500 };
  const { cost } = await groupOf([root, using(model, usage, { [GEN_AI.provider]: provider })]);
  const counts = { input_tokens: input, output_tokens: 200, cache_read_tokens: 1000, cache_write_tokens: 500 };

  expect(cost.usd).toBeCloseTo(calcPrice(counts, model, { timestamp: new Date(EPOCH_MS) }).total_price, 10);
  expect(cost.prices).toMatch(/^genai-prices \d+\.\d+/);
});

test('an unknown model and a call with no counts are unpriced, and never free', async () => {
  const spans = [root, using('house-model', MILLION), using('gpt-4o', {})];
  const unbilled = [using('gpt-4o', {}, { [CACHED]: true }), using('gpt-4o', {}, { [STATUS]: 'error' })];

  expect((await groupOf([...spans, ...unbilled])).cost).toMatchObject({
    usd: null,
    usdPerRequest: null,
    unpricedCalls: 2,
  });
  expect((await runOn(spans, 'report')).stdout).not.toContain('$');
  expect((await runOn([...spans, using('gpt-4o', MILLION)], 'report')).stdout).toMatch(
    /Cost at least ~\$[\d.]+ at list prices, at least ~\$[\d.]+ a request: 2 calls unpriced/,
  );
});

test.each([
  '{"own":{"input":2,"output":10,"cacheRead":1}}',
  '\ufeff{\r\n  "own": {\r\n    "input_mtok": "2.00",\r\n    "output_mtok": 10,\r\n "cache_read_mtok": 1 }\r\n}\r\n',
])("the user's prices count, by model and by part: %j", async (prices) => {
  const parts = { [TOKEN_PART.system]: 300, [TOKEN_PART.history]: 100 };
  const spans = [root, request(), using('own', { ...MILLION, cacheRead: 400_000 }, parts)];

  expect(await groupOf(spans, '--prices', tempFile('prices.json', prices))).toMatchObject({
    cache: { hitRate: 0.4 },
    cost: {
      usd: 11.6,
      usdPerRequest: 5.8,
      byModel: [{ model: 'own', usd: 11.6 }],
      byPart: { system: expect.closeTo(1.2), history: expect.closeTo(0.4), output: 10 },
    },
  });
});

test.each([
  [undefined, /Cannot read .*no such file/],
  ['', /has no prices/],
  ['model,input\nown,2', /line 1: not valid JSON/],
  ['[1]', /write prices as/],
  ['{"own":{"input":2}}', /"own": give both/],
  ['{"own":{"input":"2,5","output":1}}', /"input" is "2,5"/],
  ['{"own":{"input":-1,"output":1}}', /0 or more/],
  ['{"own":{"input":1,"output":1,"cached":1}}', /"cached" is none of/],
])('the price file %j is refused', async (content, message) => {
  expectRefusal(await runOn([root], 'report', '--prices', tempFile('prices.json', content)), message);
});
