import { createServer } from 'node:http';
import { ChatAnthropic } from '@langchain/anthropic';
import { tool } from '@langchain/core/tools';
import { ChatGoogleGenerativeAI } from '@langchain/google-genai';
import { ChatOllama } from '@langchain/ollama';
import { ChatOpenAI } from '@langchain/openai';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { measurePrompt, measureTools } from '../../src/observe/langchain/prompt/measure-prompt.ts';
import { toolSchemas } from '../../src/observe/langchain/prompt/tool-schemas.ts';

// Only the start callback matters here, so every request is refused.
const server = createServer((_, response) =>
  response.writeHead(400, { 'content-type': 'application/json' }).end('{"error":"refused"}'),
);
let baseUrl = '';
beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  baseUrl = `http://127.0.0.1:${server.address().port}`;
});
afterAll(() => {
  server.close();
  server.closeAllConnections();
});

const common = { apiKey: 'unused', maxRetries: 0 };
const openAi = (fields) =>
  new ChatOpenAI({ ...common, model: 'gpt-5', configuration: { baseURL: baseUrl }, ...fields });
const ADAPTERS = {
  'Chat Completions': () => openAi({ useResponsesApi: false }),
  Responses: () => openAi({ useResponsesApi: true }),
  Anthropic: () => new ChatAnthropic({ ...common, model: 'claude-sonnet-4-5', anthropicApiUrl: baseUrl }),
  Gemini: () => new ChatGoogleGenerativeAI({ ...common, model: 'gemini-2.5-flash', baseUrl }),
  Ollama: () => new ChatOllama({ model: 'llama3.2', baseUrl }),
};

async function promptOf(runnable) {
  const prompts = [];
  const handleChatModelStart = (_model, [messages], _id, _parent, { invocation_params: params }, _tags, metadata) => {
    prompts.push({ messages, params, model: metadata.ls_model_name, provider: metadata.ls_provider });
  };
  const callbacks = [{ awaitHandlers: true, handleChatModelStart }];
  await expect(runnable.invoke('Any lamps?', { callbacks })).rejects.toThrow();
  return prompts[0];
}

const schema = z.object({
  query: z.string().describe('What to look for #'),
  filter: z.object({ colours: z.array(z.enum(['red', 'green #'])) }).optional(),
});
const tools = ['search', 'count'].map((name) => tool(() => '', { name, description: 'Reads the catalogue #', schema }));
/** Each `#` is worth 10,000 tokens, to show which texts were read. */
const marks = (text) => 10_000 * (text.split('#').length - 1);

describe.each(Object.entries(ADAPTERS))('%s', (_, adapter) => {
  test('every description and value of every tool is read', async () => {
    const parts = measurePrompt(await promptOf(adapter().bindTools(tools)), marks);
    expect(Math.floor(parts.tools / 10_000)).toBe(6);
  });

  test.each([undefined, 'search'])('the same tools cost the same before filtering (choice: %s)', async (choice) => {
    const model = adapter();
    // Ollama has no `tool_choice`.
    const prompt = await promptOf(model.bindTools(tools, model instanceof ChatOllama ? {} : { tool_choice: choice }));
    expect(measureTools(toolSchemas(tools), prompt)).toBe(measurePrompt(prompt).tools);
  });
});

test.each([
  ['Chat Completions', 2],
  ['Responses', 2],
  ['Anthropic', 2],
  ['Gemini', 0],
  ['Ollama', 0],
])('%s shows the model %i marks of a response schema', async (name, count) => {
  const prompt = await promptOf(ADAPTERS[name]().withStructuredOutput(schema.required(), { method: 'jsonSchema' }));
  const parts = measurePrompt(prompt, marks);
  expect([parts.tools, Math.floor(parts.context / 10_000)]).toEqual([0, count]);
});

test('the instructions of the Responses API are system text', async () => {
  const prompt = await promptOf(openAi({ useResponsesApi: true, modelKwargs: { instructions: '#' } }));
  expect(measurePrompt(prompt, marks).system).toBe(10_004);
});

test('GPT-5 has a longer tool preamble through Chat Completions than through Responses', async () => {
  const cost = async (name) => measurePrompt(await promptOf(ADAPTERS[name]().bindTools(tools))).tools;
  expect((await cost('Chat Completions')) - (await cost('Responses'))).toBe(82);
});
