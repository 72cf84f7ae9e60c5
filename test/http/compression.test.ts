import compression from 'compression';
import express from 'express';
import { describe, expect, test } from 'vitest';
import { after, sleep, useVirtualTime } from '../support/virtual-time.ts';
import { ANSWER, FIRST_WORD, QUESTION, sse, streamTo, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { PROTOCOLS, serve } from './support/serve.ts';

const { answering, expectAtSocket, provider, request } = useChat();
useVirtualTime();

const compressing = (route) =>
  express()
    .use(compression({ threshold: 0 }))
    .post('/chat', route);

describe.each(['gzip', 'deflate', 'br'])('%s', (encoding) => {
  const headers = { 'accept-encoding': encoding };

  test('that is not flushed holds the text to the end, which is billed to delivery', async () => {
    const reply = await ask(await serve(compressing((_, response) => streamTo(response, answering()))), { headers });

    expect(reply.headers['content-encoding']).toBe(encoding);
    expect((await expectAtSocket(reply, 600)).wait).toEqual({ provider: 400, delivery: 200 });
  });

  test('that is flushed is marked at the first word, although the response began before the model', async () => {
    // Compression works off the event loop, where the virtual clock cannot see it. So each step waits for the client.
    const waiting = new Map();
    const clientHas = (text) => new Promise((resolve) => waiting.set(text, resolve));
    const [opened, begun] = [clientHas('ping'), clientHas(FIRST_WORD)];
    const rest = { text: ANSWER.slice(FIRST_WORD.length) };
    const model = provider.model('answer', [after(400), { text: FIRST_WORD }, { wait: () => begun }, after(200), rest]);
    const app = compressing(async (_, response) => {
      const send = (data) => {
        response.write(sse(data));
        response.flush();
      };
      response.setHeader('content-type', 'text/event-stream');
      send('ping');
      await opened.then(() => sleep(100));
      for await (const { text } of await model.stream(QUESTION)) send({ text });
      response.end();
    });
    const onText = (text) => waiting.forEach((resolve, awaited) => void (text.includes(awaited) && resolve()));
    const reply = await ask(await serve(app), { headers, onText });

    expect(reply.headers['content-encoding']).toBe(encoding);
    expect((await expectAtSocket(reply, 500)).wait).toEqual({ app: 100, provider: 400 });
  });

  test.each(PROTOCOLS.slice(0, 3))('of one JSON body is read over %s', async (protocol) => {
    const compress = compression({ threshold: 0 });
    const target = await serve(
      (incoming, response) =>
        compress(incoming, response, async () => {
          const { text } = await answering().invoke(QUESTION);
          response.setHeader('content-type', 'application/json');
          response.end(JSON.stringify({ sources: 'Taped seams. '.repeat(20_000), text }));
        }),
      protocol,
    );
    const reply = await ask(target, { headers });

    expect(reply.headers['content-encoding']).toBe(encoding);
    await expectAtSocket(reply, 600);
  });
});

test.each(['gzip', 'unheard-of'])(
  'a body that claims to be %s and is not falls back on the hand-over',
  async (encoding) => {
    const target = await serve(async (_, response) => {
      const { text } = await answering().invoke(QUESTION);
      response.writeHead(200, { 'content-encoding': encoding }).end(text);
    });

    expect(await (await fetch(`http://127.0.0.1:${target.port}`)).status).toBe(200);
    expect(await request()).toMatchObject({ status: 'completed', answer_ms: 600, measured_at: 'handover' });
  },
);
