import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { METRIC } from '../../src/attributes.ts';
import { startApp, startProvider, USAGE } from './app.ts';
import { findTraces } from './jaeger.ts';
import { startPrometheus } from './prometheus.ts';
import { type Stack, startStack } from './stack.ts';

const manual = readFileSync(new URL('../../docs/querying.md', import.meta.url), 'utf8');
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 250 });
let stack: Stack;

beforeAll(async () => {
  stack = await startStack();
});

afterAll(() => stack?.stop());

test("the Collector counts unsampled requests, under the manual's names", async () => {
  const app = await startApp('model-service', stack, await startProvider(), { OTEL_TRACES_SAMPLER: 'always_off' });
  for (let request = 0; request < 5; request++) await app.chat('wait-100-200');

  const samples = await eventually(async () => {
    const page = await (await fetch(stack.metricsUrl)).text();
    const lines = page.split('\n').filter((line) => line.includes(`job="${app.service}"`));
    expect(lines).toContainEqual(expect.stringMatching(/^first_text_requests_total\{.*status="completed".* 5$/));
    return lines;
  });
  const valueOfSample = (name, label = '') =>
    Number(samples.find((line) => line.startsWith(`${name}{`) && line.includes(label))?.replace(/.* /, ''));

  for (const metric of Object.values(METRIC)) {
    const name = manual.split(`| \`${metric}\` | \``)[1]?.split('`')[0];
    expect(valueOfSample(metric === METRIC.requests ? name : `${name}_count`), metric).toBe(5);
  }
  expect(valueOfSample('first_text_time_to_first_answer_text_seconds_sum')).toBeGreaterThanOrEqual(5 * 0.1);
  expect(valueOfSample('gen_ai_client_token_usage_sum', 'type="input"')).toBe(5 * USAGE.input);
  expect(valueOfSample('gen_ai_client_token_usage_sum', 'type="output"')).toBe(5 * USAGE.output);
  expect(await findTraces(stack.jaegerUrl, { service: app.service }, () => true)).toEqual([]);
});

test("Prometheus answers the manual's queries", async () => {
  const prometheus = await startPrometheus(stack.metricsUrl);
  const app = await startApp('model-service', stack, await startProvider());
  const query = async (text) => (await prometheus.query(text)).filter(({ job }) => job === app.service);
  const scraped = (count) =>
    eventually(async () => {
      const counts = await query('sum by (job) (first_text_time_to_first_answer_text_seconds_count)');
      expect(counts).toMatchObject([{ value: count }]);
    });
  const send = (model, count) => Promise.all(Array.from({ length: count }, () => app.chat(model)));
  const [fast, slow] = ['wait-0', 'wait-5100'];

  // A rate needs a sample of each series from before the requests.
  await Promise.all([send(fast, 1), send(slow, 1)]);
  await scraped(2);
  for (let batch = 0; batch < 9; batch++) await send(fast, 4);
  await send(slow, 4);
  await scraped(42);

  const [p95, shareInTime, outcomes] = [...manual.matchAll(/```promql\n(.*?)```/gs)].map(([, text]) => text);
  // A tenth are in the bucket from 5 to 7.5 s, so p95 is near its middle.
  expect(await query(p95)).toMatchObject([
    { first_text_request_name: 'answer', value: expect.toSatisfy((seconds) => seconds > 5.5 && seconds < 7) },
  ]);
  expect(await query(shareInTime)).toMatchObject([{ value: expect.closeTo(0.9, 1) }]);
  expect(await query(outcomes)).toMatchObject([
    { first_text_status: 'completed', value: expect.toSatisfy((perSecond) => perSecond > 0) },
  ]);
});
