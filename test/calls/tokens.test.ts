import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessageChunk } from '@langchain/core/messages';
import { ChatGenerationChunk } from '@langchain/core/outputs';
import { estimatePrompt, pauseIO, traceRequest } from 'first-text';
import { createAgent } from 'langchain';
import { expect, test } from 'vitest';
import { CALLS_LOOKUP, lookup, QUESTION, SlowRetriever } from '../support/graphs.ts';
import { drain, useProvider } from '../support/provider.ts';
import { group, ours, useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const provider = useProvider();

const USED =
  'The Ridge jacket is waterproof to 20,000 mm.\nIts "storm hood" fits over a helmet, and all its seams are taped.';
const UNUSED = 'The Delta boot has a leather upper and a rubber sole, and comes in half sizes from 36 to 48.';
const reply = (usage?) => [{ text: 'Yes' }, ...(usage ? [{ usage }] : [])];
const tokens = () => group(ours(tracing.one('chat m')), 'tokens');
const usage = () => group(tracing.request(), 'usage');
const countTokens = (text) => text.length;

test('a prompt is split into parts, which the reported count is set against', async () => {
  const tools = [lookup(() => 'Found')];
  const allTools = [...tools, lookup(() => '', { name: 'order', description: 'Places an order' })];
  const prompt = [
    ['system', `Use this: ${USED}`],
    ['user', 'Hello'],
    ['assistant', 'Hello. Ask away.'],
    ['user', 'Is it waterproof?'],
  ];
  await traceRequest(
    'chat',
    async () => {
      await new SlowRetriever(0, [USED, UNUSED]).invoke('jacket');
      return provider
        .model('m', reply({ input: 500, output: 20, cacheRead: 100, reasoning: 5 }))
        .bindTools(tools)
        .invoke(prompt);
    },
    { allTools },
  );

  const { parts, total } = estimatePrompt(prompt, { tools, model: 'm', retrieved: [USED] });
  expect(Object.values(parts).filter((count) => count > 0)).toHaveLength(5);
  const { tools_unfiltered, tools: sent, unattributed, ...rest } = tokens();
  expect({ ...rest, tools: parts.tools }).toEqual({ ...parts, input: 500, input_source: 'reported' });
  expect(unattributed).toBe(500 - (total - parts.tools + sent));
  expect(tools_unfiltered).toBeGreaterThan(sent);
  expect(group(ours(tracing.one('chat m')), 'gen_ai.usage')).toEqual({
    input_tokens: 500,
    output_tokens: 20,
    'cache_read.input_tokens': 100,
    'reasoning.output_tokens': 5,
  });
  expect(usage()).toEqual({ input: 500, input_estimated: 0, output: 20, ratio_input: 500, input_output_ratio: 25 });
  expect(group(tracing.request(), 'gen_ai.usage')).toEqual({});
});

test.each([
  ['is not used', 'Is it waterproof?', 0],
  ['is in a template', `Notes: ${USED}\nQuestion: is it waterproof?`, USED.length],
  ['is in a JSON string', JSON.stringify({ notes: [USED] }), JSON.stringify(USED).length - 2],
])('a retrieved row that %s counts as such', async (_name, prompt, expected) => {
  await traceRequest(
    'chat',
    async () => {
      await pauseIO(
        'db',
        () => [
          { id: 1, body: USED },
          { id: 2, body: UNUSED },
        ],
        { kind: 'retrieval' },
      );
      return provider.model('m', reply()).invoke(prompt);
    },
    { countTokens },
  );

  expect(tokens()).toMatchObject({ retrieved: expected, system: 0 });
});

test("documents in a tool's result are retrieved text, and the prompt's growth is followed", async () => {
  const search = lookup(async () => (await new SlowRetriever(0, [USED]).invoke('jacket'))[0].pageContent);
  const model = provider.model(
    'm',
    [CALLS_LOOKUP, { usage: { input: 100, output: 10 } }],
    reply({ input: 150, output: 40 }),
  );
  tracing.instrumentation.setConfig({ countTokens });
  await createAgent({ model, tools: [search] }).invoke(QUESTION);

  expect(tracing.named('chat m').map((span) => ours(span)['tokens.retrieved'])).toEqual([0, USED.length]);
  expect(group(tracing.request(), 'context')).toEqual({
    growth_ratio: 1.5,
    growth_tokens: 50,
    growth_source: 'reported',
  });
  expect(usage()).toMatchObject({ input: 250, output: 50, input_output_ratio: 5 });
});

test('the ratio covers only calls with reported output, and growth never mixes sources', async () => {
  const model = provider.model('m', reply({ input: 100, output: 10 }), reply());
  await traceRequest(
    'chat',
    async () => (await model.invoke('A longer first prompt than the second')) && model.invoke('Short'),
  );

  const [first, second] = tracing.named('chat m').map((span) => group(ours(span), 'tokens'));
  expect(usage()).toEqual({
    input: 100 + second.input,
    input_estimated: second.input,
    output: 10,
    ratio_input: 100,
    input_output_ratio: 10,
  });
  expect(group(tracing.request(), 'context')).toMatchObject({
    growth_source: 'estimated',
    growth_tokens: second.input - (100 - first.unattributed),
  });
});

test('a base64 image is not counted as text', async () => {
  const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${'QUJD'.repeat(50_000)}` } };
  await provider
    .model('m', reply())
    .invoke([{ role: 'user', content: [{ type: 'text', text: 'What is this?' }, image] }]);

  expect(tokens().input).toBeLessThan(20);
});

test("the adapter's own estimate does not pass for usage", async () => {
  const model = provider.adapter('openai', 'm', [reply()], { streaming: true });
  model.completions.getNumTokens = async () => 77;
  await model.invoke('Hi');

  expect(group(tracing.request(), 'gen_ai.usage')).toEqual({});
});

test('usage that a stream repeats cumulatively is its last value', async () => {
  class Cumulative extends BaseChatModel {
    _llmType() {
      return 'cumulative';
    }
    _generate() {}
    async *_streamResponseChunks() {
      for (const output_tokens of [1, 2, 3]) {
        const usage_metadata = { input_tokens: 10, output_tokens, total_tokens: 10 + output_tokens };
        yield new ChatGenerationChunk({ text: 'a', message: new AIMessageChunk({ content: 'a', usage_metadata }) });
      }
    }
  }
  await drain(new Cumulative({}).stream('Hi'));

  expect(group(tracing.request(), 'gen_ai.usage')).toEqual({ input_tokens: 10, output_tokens: 3 });
});

test('a model that wraps another counts its usage once', async () => {
  const inner = provider.model('m', reply({ input: 100, output: 20 }));
  class Guarded extends BaseChatModel {
    _llmType() {
      return 'guarded';
    }
    async _generate(messages) {
      return { generations: [{ text: '', message: await inner.invoke(messages) }] };
    }
  }
  await new Guarded({}).invoke('Hi');

  expect(tracing.request()).toMatchObject({ status: 'completed', 'usage.input': 100, 'usage.output': 20 });
  expect(tracing.spans.map(({ attributes }) => attributes['gen_ai.usage.input_tokens']).filter(Boolean)).toEqual([100]);
});

test("Gemini's cached count, which its adapter adds up over chunks, is the provider's", async () => {
  const frame = (text) => ({
    raw: `data: ${JSON.stringify({ candidates: [{ content: { role: 'model', parts: [{ text }] } }], usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 2, totalTokenCount: 102, cachedContentTokenCount: 80 } })}\n\n`,
  });
  await drain(provider.adapter('gemini', 'm', [[frame('Yes'), frame(' it'), frame(' is')]]).stream('Hi'));

  expect(group(tracing.request(), 'gen_ai.usage')).toMatchObject({ input_tokens: 100, 'cache_read.input_tokens': 80 });
});

test('language and image usage are kept apart and combined, and a pause around a traced call adds nothing', async () => {
  const model = provider.model('m', reply({ input: 100, output: 20 }));
  const drawn = { usage: { input_tokens: 50, output_tokens: 4000, input_tokens_details: { image_tokens: 30 } } };
  await traceRequest('chat', async () => {
    const message = await pauseIO('caption', () => model.invoke('Hi'), {
      kind: 'chat',
      usage: (result) => result.usage_metadata,
    });
    await pauseIO('draw', () => drawn, { kind: 'image', usage: (result) => result.usage });
    return message;
  });

  expect(usage()).toMatchObject({
    input: 150,
    output: 4020,
    'llm.input': 100,
    'llm.input_output_ratio': 5,
    'image.output': 4000,
    'image.image_tokens': 30,
  });
  expect(tracing.spans.map(({ attributes }) => attributes['gen_ai.usage.input_tokens']).filter(Boolean)).toEqual([
    100, 50,
  ]);
});
