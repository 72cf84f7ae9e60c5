import { FakeRetriever } from '@langchain/core/utils/testing';
import { SpanKind } from '@opentelemetry/api';
import { estimatePrompt, traceRequest } from 'first-text';
import { createAgent } from 'langchain';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readUsage, StreamedUsage } from '../../src/observe/langchain/decode/read-usage.ts';
import { drain, PROTOCOLS, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const provider = useProvider();
const HELLO = [{ text: 'Hello' }];
const named = (prefix, { attributes }) =>
  Object.fromEntries(Object.entries(attributes).filter(([name]) => name.startsWith(prefix)));

test("a call has the request's parameters, and only those that were set", async () => {
  const fields = { topP: 0.5, frequencyPenalty: 0.1, presencePenalty: 0.2, n: 1, maxTokens: -1 };
  const model = provider.adapter('openai', 'm', [[{ text: '{"a":1}' }]], fields);
  await drain(model.stream('Hi', { seed: 7, response_format: { type: 'json_object' } }));

  expect(named('gen_ai.request.', tracing.one('chat m'))).toEqual({
    'gen_ai.request.model': 'm',
    'gen_ai.request.stream': true,
    'gen_ai.request.top_p': 0.5,
    'gen_ai.request.frequency_penalty': 0.1,
    'gen_ai.request.presence_penalty': 0.2,
    'gen_ai.request.seed': 7,
  });
  expect(tracing.one('chat m').attributes['gen_ai.output.type']).toBe('json');
});

test("a call with several choices does not give one's finish reason for all", async () => {
  await drain(provider.adapter('openai', 'm', [HELLO], { n: 2 }).stream('Hi'));
  const { attributes } = tracing.one('chat m');

  expect(attributes['gen_ai.request.choice.count']).toBe(2);
  expect(attributes).not.toHaveProperty(['gen_ai.response.finish_reasons']);
});

test("a request is an agent's invocation or a workflow's, under the name that it had", async () => {
  const model = provider.model('m', HELLO);
  await createAgent({ model, name: 'helper' }).invoke({ messages: ['Hi'] });
  await traceRequest('support', async () => {
    await new FakeRetriever().invoke('Hi');
    return model.invoke('Hi');
  });

  expect(named('gen_ai.', tracing.one('request helper'))).toEqual({
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': 'helper',
    'gen_ai.provider.name': 'openai',
  });
  expect(named('gen_ai.', tracing.one('request support'))).toEqual({
    'gen_ai.operation.name': 'invoke_workflow',
    'gen_ai.workflow.name': 'support',
  });
  expect(tracing.one('retrieval').kind).toBe(SpanKind.CLIENT);
});

test.each(PROTOCOLS)(
  "%s: captured content has the schema's finish reason, and arguments as an object",
  async (protocol) => {
    tracing.instrumentation.setConfig({ captureContent: true });
    await drain(provider.adapter(protocol, 'm', [[{ tool: { name: 'stock', args: '{"item":"hat"}' } }]]).stream('Hi'));

    expect(JSON.parse(tracing.one('chat m').attributes['gen_ai.output.messages'])).toMatchObject([
      { finish_reason: 'tool_call', parts: [{ type: 'tool_call', name: 'stock', arguments: { item: 'hat' } }] },
    ]);
  },
);

describe('metadata', () => {
  const metadata = {
    tenant: 'acme',
    seats: 3,
    email: 'a@example.com',
    user: { name: 'Ann' },
    essay: 'x'.repeat(129),
    score: Number.NaN,
  };
  async function copied(options = {}) {
    await traceRequest('chat', () => provider.model('m', HELLO).invoke('Hi', { metadata }), options);
    return Object.entries(tracing.one('request chat').attributes).filter(([name]) => name in metadata);
  }

  test("a model's own is copied too, but never over the operation's name", async () => {
    tracing.instrumentation.setConfig({ metadataKeys: ['tenant', 'gen_ai.operation.name'] });
    const fields = { metadata: { tenant: 'acme', 'gen_ai.operation.name': 'mine' } };
    await provider.adapter('openai', 'm', [HELLO], fields).invoke('Hi');

    expect(tracing.one('chat m').attributes).toMatchObject({ tenant: 'acme', 'gen_ai.operation.name': 'chat' });
  });

  test('none is copied by default', async () => {
    expect(await copied()).toEqual([]);
  });

  test('allowed keys are, if their values are short and plain', async () => {
    tracing.instrumentation.setConfig({ metadataKeys: ['tenant', 'seats', 'user', 'essay', 'score', 'absent'] });

    expect(await copied()).toEqual([
      ['tenant', 'acme'],
      ['seats', 3],
    ]);
    expect(tracing.takeWarnings()).toEqual([expect.stringContaining('longer than 128')]);
  });

  test("the variable allows them too, and the request's own attributes win", async () => {
    vi.stubEnv('FIRST_TEXT_METADATA_KEYS', 'tenant, seats');
    onTestFinished(() => void vi.unstubAllEnvs());
    tracing.instrumentation.setConfig({});

    expect(await copied({ attributes: { seats: 9 } })).toEqual([
      ['tenant', 'acme'],
      ['seats', 9],
    ]);
  });
});

test.each([
  [
    'reasoning that only the total shows',
    { input_tokens: 100, output_tokens: 20, total_tokens: 420 },
    { input: 100, output: 320, reasoning: 300 },
  ],
  [
    'reasoning inside the output',
    { input_tokens: 100, output_tokens: 320, total_tokens: 420, output_token_details: { reasoning: 300 } },
    { input: 100, output: 320, reasoning: 300 },
  ],
  [
    'cached tokens outside the input',
    { input_tokens: 10, output_tokens: 20, total_tokens: 120, input_token_details: { cache_read: 90 } },
    { input: 100, output: 20, cacheRead: 90 },
  ],
  [
    "Anthropic's own form",
    { input_tokens: 10, output_tokens: 20, cache_read_input_tokens: 90 },
    { input: 100, output: 20, cacheRead: 90 },
  ],
])('usage with %s', (_name, given, expected) => {
  expect(readUsage(given)).toEqual(expected);
});

test("a stream's chunks may take tokens back, and a count that stays negative is absent", () => {
  const usage = new StreamedUsage();
  for (const [input_tokens, output_tokens, reasoning] of [
    [40, 150, 100],
    [0, -150, -100],
    [0, 90, 60],
  ]) {
    const total_tokens = input_tokens + output_tokens;
    usage.add({ input_tokens, output_tokens, total_tokens, output_token_details: { reasoning } });
  }

  expect(usage.total({})).toEqual({ input: 40, output: 90, reasoning: 60 });
  expect(readUsage({ input_tokens: 40, output_tokens: -1 })).toEqual({ input: 40 });
});

test("what Bedrock's total has beyond its counts is cached input, and never reasoning", () => {
  const given = { input_tokens: 10, output_tokens: 20, total_tokens: 120 };

  expect(readUsage(given, { cachesApart: true })).toEqual({ input: 100, output: 20 });
});

test("a tool of a shape that we do not know is not free, and the provider's own is", () => {
  const tokensOf = (tool) => estimatePrompt('Hi', { tools: [tool] }).parts.tools;

  expect(tokensOf({ action: { id: 'stock', about: 'Looks up the stock' } })).toBeGreaterThan(8);
  expect([{ type: 'web_search' }, { googleSearch: {} }].map(tokensOf)).toEqual([0, 0]);
});
