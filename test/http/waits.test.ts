import { setTimeout as realSleep } from 'node:timers/promises';
import { toUIMessageStream } from '@ai-sdk/langchain';
import { createUIMessageStream, pipeUIMessageStreamToResponse } from 'ai';
import compression from 'compression';
import express from 'express';
import { traceRequest } from 'first-text';
import { afterAll, describe, expect, test } from 'vitest';
import { lookup } from '../support/graphs.ts';
import { useVirtualTime, sleep as virtualSleep } from '../support/virtual-time.ts';
import { ANSWER, FIRST_WORD, QUESTION, sse, streamTo, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { serve } from './support/serve.ts';

const { expectAtSocket, provider, request } = useChat();

/** Servers whose user waits longer, or less long, than LangChain's caller: the phases of that wait, and the route. */
function serversOn(sleep) {
  const after = (milliseconds) => ({ wait: () => sleep(milliseconds) });
  const reply = [after(100), { text: FIRST_WORD }, after(400), { text: ANSWER.slice(FIRST_WORD.length) }];
  const model = (fields = {}) => provider.adapter('openai', 'answer', [reply], fields);
  return Object.entries({
    'compression that holds the stream': [
      { provider: 100, delivery: 400 },
      compression(),
      (_, response) => streamTo(response, model()),
    ],
    'authentication first': [
      { app: 400, provider: 100 },
      (_, __, next) => sleep(400).then(() => next()),
      (_, response) => streamTo(response, model()),
    ],
    'a stream that is collected into JSON': [
      { provider: 100, delivery: 400 },
      async (_, response) => {
        let text = '';
        for await (const chunk of await model().stream(QUESTION)) text += chunk.text;
        response.json({ text });
      },
    ],
    'a rewrite, a tool and an answer, with no wrapper': [
      { other_models: 200, tool: 200, provider: 100 },
      async (_, response) => {
        await provider.model('rewrite', [after(200), { text: 'Ridge jacket water resistance' }]).invoke(QUESTION);
        await lookup(() => sleep(200, 'Waterproof')).invoke({ id: 7 });
        await streamTo(response, model());
      },
    ],
    "the AI SDK's writer, which goes on after traceRequest has returned": [
      { app: 400, provider: 100 },
      (_, response) =>
        traceRequest('chat', async () => {
          await sleep(200);
          const execute = async ({ writer }) => {
            await sleep(200);
            writer.merge(toUIMessageStream(await model().stream(QUESTION)));
          };
          pipeUIMessageStreamToResponse({ response, stream: createUIMessageStream({ execute }) });
        }),
    ],
    'tokens written from a callback during invoke': [
      { provider: 100 },
      async (_, response) => {
        const handleLLMNewToken = (text) => void response.write(sse({ text }));
        const handler = { handleLLMNewToken, awaitHandlers: true, lc_prefer_streaming: true };
        await model().invoke(QUESTION, { callbacks: [handler] });
        response.end();
      },
    ],
  }).map(([name, [phases, ...route]]) => ({ name, phases, route }));
}

const askAt = async (route) =>
  ask(await serve(express().post('/chat', route)), { headers: { 'accept-encoding': 'gzip' } });
const sum = (phases) => Object.values(phases).reduce((total, milliseconds) => total + milliseconds, 0);

describe('on the virtual clock', () => {
  useVirtualTime();

  test.for(serversOn(virtualSleep))('$name', async ({ phases, route }) => {
    expect((await expectAtSocket(await askAt(route), sum(phases))).wait).toEqual(phases);
  });
});

describe('on the real clock', () => {
  /** A mark that was taken at LangChain's end of any of these servers would be 400 ms out. */
  const MARGIN_MS = 200;
  const measured = {};
  afterAll(() => console.table(measured));

  test.for(serversOn(realSleep))('$name', async ({ name, route }) => {
    const client = Math.round((await askAt(route)).timeOf(FIRST_WORD));
    const { answer_ms: reported, measured_at } = await request();
    measured[name] = { client, reported };

    expect(measured_at).toBe('socket');
    expect(Math.abs(client - reported)).toBeLessThan(MARGIN_MS);
  });
});
