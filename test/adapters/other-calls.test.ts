import { OpenAI, OpenAIDecisions, OpenAIEmbeddings } from '@langchain/openai';
import { FirstTextHandler, traceRequest } from 'first-text';
import { expect, onTestFinished, test } from 'vitest';
import { ADAPTERS, modelOf } from './support/adapters.ts';
import { serve, startProvider } from './support/provider.ts';
import { SCENARIOS } from './support/scenarios.ts';
import { startTracing } from './support/tracing.ts';

const traced = startTracing();

async function answering(reply) {
  const server = await serve((response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply)),
  );
  onTestFinished(server.close);
  return { apiKey: 'dummy', configuration: { baseURL: server.url } };
}

async function chatModel(name = 'OpenAI, Chat Completions', scenario = SCENARIOS['a reply that is cut off']) {
  const provider = await startProvider(ADAPTERS[name], scenario);
  onTestFinished(provider.close);
  return modelOf(ADAPTERS[name], provider.url);
}

test("a text model's batch is counted once", async () => {
  const choices = [0, 1, 2].map((index) => ({ index, text: 'ok', finish_reason: 'stop' }));
  const fields = await answering({ choices, usage: { prompt_tokens: 300, completion_tokens: 3, total_tokens: 303 } });
  const model = new OpenAI({ model: 'gpt-3.5-turbo-instruct', ...fields });

  const { request, calls } = await traced(() => traceRequest('batch', () => model.generate(['a', 'b', 'c'])));

  expect(calls).toHaveLength(3);
  expect(request.attributes).toMatchObject({ 'first_text.usage.input': 300, 'first_text.usage.input_estimated': 0 });
});

test.each([[[]], [[new FirstTextHandler()]]])(
  'a decision model that routes is another model: callbacks %#',
  async (callbacks) => {
    const usage = { input_tokens: 40, output_tokens: 2, total_tokens: 42 };
    const fields = await answering({
      model: 'decider-0611',
      answers: [{ name: 'urgent', type: 'predicate', probability: 0.9 }],
      usage,
    });
    const router = new OpenAIDecisions({ model: 'decider', ...fields });
    const model = await chatModel();

    const { request, calls, error } = await traced(() =>
      traceRequest('chat', async () => {
        await router.invoke(
          { input: 'Help', questions: { urgent: { type: 'predicate', instructions: 'Is it urgent?' } } },
          { callbacks },
        );
        return model.invoke('Help');
      }),
    );

    expect(error).toBeUndefined();
    expect(calls.map(({ name }) => name)).toEqual(['chat decider', 'chat gpt-4o']);
    expect(calls[0].attributes).toMatchObject({
      'gen_ai.provider.name': 'openai',
      'gen_ai.response.model': 'decider-0611',
      'gen_ai.usage.input_tokens': 40,
      'first_text.attempts': 1,
    });
    expect(calls[0].attributes).not.toHaveProperty(['first_text.tokens.context']);
    expect(request.attributes['first_text.usage.input']).toBe(40 + calls[1].attributes['gen_ai.usage.input_tokens']);
    expect(request.attributes['first_text.wait.other_models_ms']).toBeGreaterThan(0);
  },
);

test('embeddings name their provider and server, from the first call on', async () => {
  const fields = await answering({ model: 'small', data: [{ embedding: [1, 0] }], usage: { prompt_tokens: 3 } });
  const embeddings = new OpenAIEmbeddings({ model: 'small', encodingFormat: 'float', ...fields });

  const { spans } = await traced(() =>
    traceRequest('search', async () => [await embeddings.embedQuery('a'), await embeddings.embedQuery('b')]),
  );

  const expected = { 'gen_ai.provider.name': 'openai', 'server.address': '127.0.0.1' };
  expect(spans.filter(({ name }) => name === 'embeddings small')).toMatchObject([
    { attributes: expected },
    { attributes: expected },
  ]);
});

test('a failure that the adapter does not throw fails the request around the call too', async () => {
  const model = await chatModel('OpenRouter', SCENARIOS['a failure after some text']);

  const { request, error } = await traced(() =>
    traceRequest('chat', async ({ delivered }) => {
      for await (const chunk of await model.stream('Hello?')) delivered(chunk.text);
    }),
  );

  expect(error).toBeUndefined();
  expect(request.attributes).toMatchObject({ 'first_text.status': 'error', 'error.type': 'ProviderError' });
});

test("the token limit is the one that was sent, not the constructor's", async () => {
  const model = await chatModel('Groq');
  model.maxTokens = 50;

  const { calls } = await traced(() => model.invoke('Hi', { max_completion_tokens: 7 }));

  expect(calls[0].attributes['gen_ai.request.max_tokens']).toBe(7);
});
