import { traceStream } from 'first-text';
import { createAgent, modelRetryMiddleware } from 'langchain';
import { describe, expect, test } from 'vitest';
import { line, QUESTION, replyWith } from '../support/graphs.ts';
import { statsOf, useProvider } from '../support/provider.ts';
import { ours, useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const provider = useProvider();

// LangChain backs off on real timers, so these check bounds that no slow machine can break.
const YES = [{ text: 'Yes' }];
const chat = (start) => statsOf(traceStream('chat', start));
const attempts = (span) => span.events.filter(({ name }) => name === 'failed_attempt').map(ours);

describe('inside one call', () => {
  test.each([
    ['openai', 'seconds', () => '1'],
    ['anthropic', 'seconds', () => '1'],
    ['openai', 'a date', () => new Date(Date.now() + 2000).toUTCString()],
  ])('%s: a 429 with Retry-After in %s is one call with two attempts', async (protocol, form, retryAfter) => {
    const refusal = () => ({ status: 429, headers: { 'retry-after': retryAfter() } });
    const stats = await chat(() => provider.adapter(protocol, 'm', [refusal, YES], { maxRetries: 2 }).stream('Hi'));

    expect(stats).toMatchObject({ status: 'completed', calls: [{ attempts: 2 }] });
    const [failed, ...others] = attempts(tracing.one('chat m'));
    expect(others).toEqual([]);
    expect(failed).toMatchObject({ 'attempt.number': 1, 'http.response.status_code': 429 });
    if (form === 'seconds') expect(failed['attempt.retry_after_ms']).toBe(1000);
    else expect(failed['attempt.retry_after_ms']).toSatisfy((ms) => ms > 0 && ms <= 2000);
    expect(failed['attempt.wait_ms']).toBeGreaterThan(990);
    expect(stats.wait.retry).toBeGreaterThan(failed['attempt.wait_ms']);
    expect(stats.wait.provider).toBeLessThan(stats.wait.retry);
  });

  test('an abort during the back-off adds no attempt', async () => {
    const refusal = { status: 429, headers: { 'retry-after': '1' } };
    const model = provider.adapter('openai', 'm', [refusal, YES], { maxRetries: 2 });
    const stats = await chat(() => model.stream('Hi', { signal: AbortSignal.timeout(500) }));

    expect(stats.calls).toMatchObject([{ attempts: 1 }]);
  });

  test('the last failure is an attempt too, with no wait after it', async () => {
    const stats = await chat(() => provider.model('m', { status: 503 }).stream('Hi'));

    expect(stats).toMatchObject({ status: 'error', calls: [{ attempts: 1 }], tokens: null });
    expect(attempts(tracing.one('chat m'))).toEqual([
      { 'attempt.number': 1, 'http.response.status_code': 503, 'error.type': 'InternalServerError' },
    ]);
  });

  test("Ollama's one attempt is counted, though its adapter goes round LangChain's retries", async () => {
    expect(await chat(() => provider.adapter('ollama', 'm', [YES]).stream('Hi'))).toMatchObject({
      calls: [{ attempts: 1 }],
    });
  });
});

describe('across runs', () => {
  const flaky = () => provider.model('m', { status: 500, delayMs: 100 }, YES);
  const messages = { streamMode: 'messages' };
  const policy = { retryPolicy: { initialInterval: 1000, jitter: false, logWarning: false } };

  test.each([
    [
      'a fallback',
      100,
      () =>
        flaky()
          .withFallbacks([provider.model('spare', YES)])
          .stream('Hi'),
    ],
    ['withRetry', 1100, () => line({ respond: replyWith(flaky().withRetry()) }).stream(QUESTION, messages)],
    ["a node's retry policy", 1100, () => line({ respond: [replyWith(flaky()), policy] }).stream(QUESTION, messages)],
    [
      'retry middleware',
      1100,
      () =>
        createAgent({
          model: flaky(),
          middleware: [modelRetryMiddleware({ initialDelayMs: 1000, jitter: false })],
        }).stream(QUESTION, messages),
    ],
  ])('the failed call and the back-off of %s are retry time', async (_name, atLeastMs, start) => {
    const stats = await chat(start);

    expect(stats).toMatchObject({ status: 'completed', selectedBy: 'output' });
    expect(stats.calls).toMatchObject([
      { status: 'error', isAnswer: false },
      { status: 'completed', isAnswer: true },
    ]);
    expect(stats.wait.retry).toBeGreaterThan(atLeastMs - 10);
    expect(stats.wait.other_models).toBeUndefined();
    expect(stats.time.framework).toBeLessThan(800);
  });
});
