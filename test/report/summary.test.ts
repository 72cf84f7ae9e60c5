import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ANSWER, DROPPED_RUNS, GEN_AI, GEN_AI_REQUEST, MARK, TIME, WAIT } from '../../src/attributes.ts';
import { expectedPercentiles, expectRefusal, groupOf, reportOn, runOn, times } from './run.ts';
import { call, EPOCH_MS, request, span } from './traffic.ts';

const NOTHING = { count: 0, p50: null, p90: null, p95: null, p99: null };
const sizesOf = ({ groups }) => groups.map(({ key, requests }) => [key, requests]);

test('percentiles are nearest-rank', async () => {
  const marks = fc.array(fc.double({ min: 0.001, max: 60_000, noNaN: true }), { minLength: 1, size: 'large' });
  const property = fc.asyncProperty(marks, async (values) => {
    expect((await groupOf(values.map((answer) => request({ answer })))).answerMs).toEqual(expectedPercentiles(values));
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test('a request with no mark is counted by its outcome, and is in no percentile', async () => {
  const spans = [
    request({ answer: 100, duration: 900 }),
    request({ answer: 300, duration: 310, status: 'error' }),
    request({ duration: 5, status: 'error' }),
    request({ duration: 7, status: 'aborted' }),
    request({ duration: 800, status: 'completed_without_answer_text' }),
    request({ status: 'from a later version' }),
  ];
  expect(await groupOf(spans)).toMatchObject({
    requests: 6,
    statuses: { completed: 1, error: 2, aborted: 1, completed_without_answer_text: 1, abandoned: 0, unknown: 1 },
    answerMs: { count: 2, p50: 100, p99: 300 },
    totalMs: { count: 2, p50: 800 },
    usefulMs: NOTHING,
    frameworkShare: NOTHING,
    page: null,
    wait: null,
  });
  expect((await runOn(spans, 'report')).stdout).toMatch(/first useful text( +—){5}\n/);
});

test('guessed answers are counted apart, with a hint', async () => {
  const spans = [request({ answer: 500 }), request({ answer: 5, attributes: { [ANSWER.selectedBy]: 'guess' } })];
  expect(await groupOf(spans)).toMatchObject({
    guessed: 1,
    answerMs: { count: 1, p50: 500 },
    guessedAnswerMs: { p50: 5 },
  });
  expect((await runOn(spans, 'report')).stdout).toContain('answerFrom');
});

test('the phases of typical and of slow requests add up to their wait', async () => {
  const spans = times(20, (index) => {
    const retry = index >= 18 ? 1000 : undefined;
    const attributes = { [WAIT.provider]: 100 + index, [WAIT.retry]: retry, [TIME.frameworkShare]: 0.01 };
    return request({ answer: 100 + index + (retry ?? 0), attributes });
  });
  const { wait, slowest, frameworkShare } = await groupOf(spans, '--jaeger-ui', 'http://127.0.0.1:16686/jaeger/');
  expect(wait).toEqual({
    typical: { requests: 10, answerMs: 109.5, phasesMs: { provider: 109.5 } },
    slow: { requests: 2, answerMs: 1118.5, phasesMs: { retry: 1000, provider: 118.5 } },
  });
  expect(frameworkShare).toMatchObject({ count: 20, p50: 0.01 });
  expect(slowest.map(({ answerMs }) => answerMs)).toEqual([1119, 1118, 117, 116, 115]);
  const link = `http://127.0.0.1:16686/jaeger/trace/${spans[19].traceId}`;
  expect(slowest[0]).toMatchObject({ largestPhase: 'retry', link });
});

test('services are never pooled, even under one request id', async () => {
  const gateway = request({ service: 'gateway', id: 'a', answer: 400, attributes: { tier: 'free' } });
  const inner = request({ traceId: gateway.traceId, id: 'a', answer: 100, attributes: { tier: 'free' } });
  const spans = [gateway, inner, call(inner)];
  expect((await reportOn(spans, '--by', 'tier')).groups).toMatchObject([
    { service: 'gateway', key: 'free', answerMs: { p50: 400 }, tokens: { calls: 0 } },
    { service: 'shop', key: 'free', answerMs: { p50: 100 }, tokens: { calls: 1 } },
  ]);
  expect(sizesOf(await reportOn(spans, '--service', 'shop'))).toEqual([['shop', 1]]);
});

test.each([
  ['model', 'gpt-4o'],
  ['provider', 'openai'],
  ['node', 'respond'],
  ['name', 'request chat'],
  ['status', 'completed'],
  ['prompt.version', '7'],
  ['cloud.region', 'eu'],
  [GEN_AI_REQUEST.temperature, '0.2'],
  ['constructor', '(none)'],
])('--by %s', async (by, key) => {
  const spanId = 'a'.repeat(16);
  const answer = { [ANSWER.model]: 'gpt-4o', [ANSWER.provider]: 'openai', [ANSWER.node]: 'respond' };
  const attributes = { ...answer, [ANSWER.spanId]: spanId, 'prompt.version': 7 };
  const root = request({ attributes, resource: { 'cloud.region': 'eu' } });
  const answerCall = call(root, { spanId, attributes: { [GEN_AI_REQUEST.temperature]: 0.2 } });
  const title = call(root, { start: 9, attributes: { [GEN_AI_REQUEST.temperature]: 1 } });
  expect(sizesOf(await reportOn([root, answerCall, title], '--by', by))).toEqual([[key, 1]]);
});

test('--by model charges an error to the model that failed, and a canned reply to none', async () => {
  const [failed, canned] = [request({ status: 'error' }), request({ answer: 5 })];
  const using = (root, model, start) => call(root, { start, attributes: { [GEN_AI.requestModel]: model } });
  const spans = [using(failed, 'big', 50), using(failed, 'router', 0), failed, using(canned, 'router', 0), canned];
  expect((await reportOn(spans, '--by', 'model')).groups).toMatchObject([
    { key: 'big', statuses: { error: 1 } },
    { key: '(none)', statuses: { completed: 1 } },
  ]);
});

test('states the window and the environment, without the rest of the resource', async () => {
  const resource = { 'service.version': '2', 'process.command_args': '--key=secret' };
  const spans = times(3, (minute) => request({ start: minute * 60_000, resource }));
  const iso = (seconds) => new Date(EPOCH_MS + seconds * 1000).toISOString();
  const report = await reportOn([...spans, call(spans[0], { start: 40_000 })], '--since', iso(30), '--until', iso(90));
  expect(report).toMatchObject({ requests: 1, warnings: [], window: { from: iso(30), to: iso(90), first: iso(60) } });
  expect(report.groups[0].environment).toEqual({ 'service.version': ['2'] });
});

test.each([
  [[], [], /No spans found/],
  [[span()], [], /none is a request/],
  [[request()], ['--service', 'shoq'], /"shoq"\. Found: shop/],
  [[request({ epochMs: 1000 })], ['--since', '1h'], /No request started in this window/],
  [[request()], ['--by', 'modle'], /has the attribute "modle"/],
  [[request(), call(request())], [], /Model calls left out .*: 1/],
  [[call(request()), call(request())], [], /Model calls left out .*: 2/],
  [[request({ attributes: { [DROPPED_RUNS]: 3 } })], [], /figures are incomplete: 1/],
])('says what is missing: %#', async (spans, args, warning) => {
  expect((await reportOn(spans, ...args)).warnings).toEqual([expect.stringMatching(warning)]);
});

test('a baseline that no request has is refused, with the values there are', async () => {
  const result = await runOn([request()], 'report', '--by', 'status', '--baseline', 'ok');
  expectRefusal(result, /No request has status = "ok"\. The values are: completed/);
});

test('a small time is not printed as 0', async () => {
  const { stdout } = await runOn([request({ answer: 0.04, attributes: { [MARK.chunk.attribute]: 1e-5 } })], 'report');
  expect(stdout).toMatch(/first chunk +1 +<0\.001 ms.*\n +first answer text +1 +0\.04 ms/);
});
