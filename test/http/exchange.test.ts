import { once } from 'node:events';
import { PromptTemplate } from '@langchain/core/prompts';
import { traceRequest, traceStream } from 'first-text';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { line, QUESTION as MESSAGES, replyWith, SlowRetriever } from '../support/graphs.ts';
import { says } from '../support/provider.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';
import { ANSWER, FIRST_WORD, QUESTION, sse, streamTo, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { serve } from './support/serve.ts';

const { answering, expectAtSocket, provider, request, requests, tracing } = useChat();
useVirtualTime();

const askOf = async (handler, options?) =>
  ask(await serve((incoming, response) => handler(response, incoming)), options);

describe('with no model call and no wrapper', () => {
  test.each([
    ['nothing', () => {}],
    ['a prompt', () => PromptTemplate.fromTemplate('{text}').invoke({ text: 'Hello' })],
  ])('an exchange that runs %s has no span', async (_, work) => {
    const reply = await askOf(async (response) =>
      response.end(
        await sleep(10)
          .then(work)
          .then(() => ANSWER),
      ),
    );

    expect(reply.text).toBe(ANSWER);
    expect([...tracing.spans, ...tracing.open]).toEqual([]);
  });

  test('a search is traced, and is no request', async () => {
    await askOf(async (response) => response.end(JSON.stringify(await new SlowRetriever(100).invoke(QUESTION))));

    expect(tracing.requests()).toEqual([]);
    expect(tracing.tree()).toEqual(['SlowRetriever', 'SlowRetriever > retrieval']);
  });
});

describe('options', () => {
  const afterAuthentication = async (response) => streamTo(response, await sleep(600, answering()));
  const AS_WITH_NO_SERVER = { name: 'chat answer', answer_ms: 400, measured_from: 'run', measured_at: 'handover' };

  function setVariable(name, value) {
    vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    tracing.instrumentation.setConfig({});
  }

  test('http: false measures from the run to the hand-over', async () => {
    tracing.instrumentation.setConfig({ http: false });
    await askOf(afterAuthentication);
    expect(await request()).toMatchObject(AS_WITH_NO_SERVER);
  });

  test('FIRST_TEXT_HTTP=false does the same', async () => {
    setVariable('FIRST_TEXT_HTTP', 'false');
    await askOf(afterAuthentication);
    expect(await request()).toMatchObject(AS_WITH_NO_SERVER);
  });

  test('FIRST_TEXT_ANSWER_FROM chooses between two texts that were both sent', async () => {
    setVariable('FIRST_TEXT_ANSWER_FROM', 'node:respond');
    const draft = provider.model(
      'draft',
      says('My first thought is that it should do well enough in light rain.', 100),
    );
    const graph = line({ think: replyWith(draft), respond: replyWith(answering()) });
    const reply = await askOf(async (response) => {
      for await (const [{ text }] of await graph.stream(MESSAGES, { streamMode: 'messages' }))
        response.write(sse({ text }));
      response.end();
    });

    expect(await expectAtSocket(reply, 500)).toMatchObject({ 'answer.selected_by': 'selector', visible_ms: 100 });
  });

  test('startTime takes the place of the arrival', async () => {
    await askOf(async (response) => {
      await sleep(250);
      const startTime = performance.now();
      await traceRequest('chat', () => sleep(50).then(() => streamTo(response, answering())), { startTime });
    });
    expect(await request()).toMatchObject({ answer_ms: 450, measured_from: 'wrapper', measured_at: 'socket' });
  });

  test('wrappers join the exchange, until one is given another requestId', async () => {
    await askOf(async (response) => {
      for (const requestId of ['turn-1', 'turn-1', 'turn-2']) {
        const model = answering();
        for await (const { text } of traceStream('turn', () => model.stream(QUESTION), { requestId }))
          response.write(text);
      }
      response.end();
    });

    expect(await requests(2)).toMatchObject([
      { request_id: 'turn-2', answer_ms: 400, measured_from: 'wrapper', measured_at: 'handover' },
      { request_id: 'turn-1', answer_ms: 400, measured_from: 'arrival', measured_at: 'socket' },
    ]);
  });

  test("the caller's trace is continued", async () => {
    const [traceId, spanId] = ['ab'.repeat(16), 'cd'.repeat(8)];
    await askOf(afterAuthentication, {
      headers: { traceparent: `00-${traceId}-${spanId}-01`, 'x-request-id': 'page-1' },
    });

    expect((await request()).request_id).toBe('page-1');
    expect(tracing.requests()[0].parentSpanContext).toMatchObject({ traceId, spanId });
  });
});

describe("a wrapper's stats", () => {
  test("give the socket's mark where the text has been written", async () => {
    let stats;
    const reply = await askOf(async (response) => {
      const stream = traceStream('chat', () => answering().stream(QUESTION));
      for await (const { text } of stream) response.write(await sleep(10, text));
      stats = await stream.stats;
      response.end();
    });

    await expectAtSocket(reply, 410);
    expect(stats).toMatchObject({ status: 'completed', measuredFrom: 'arrival', measuredAt: 'socket' });
    expect(stats.firstAnswerTextMs).toBe(410);
  });

  test('give the hand-over where it is still to be written, however late they are asked for', async () => {
    let stream;
    const reply = await askOf(async (response) => {
      stream = traceStream('chat', () => answering().stream(QUESTION));
      let whole = '';
      for await (const { text } of stream) whole += text;
      response.end(await sleep(50, whole));
    });

    await expectAtSocket(reply, 650);
    expect(await stream.stats).toMatchObject({
      measuredFrom: 'arrival',
      measuredAt: 'handover',
      firstAnswerTextMs: 400,
    });
  });

  test('are not about text that another part of the request wrote', async () => {
    let stats;
    await askOf(async (response) => {
      const title = traceRequest('title', async (handle) => {
        stats = handle.stats;
        return (await provider.model('title', says('Rain jackets', 500)).invoke(QUESTION)).text;
      });
      await Promise.all([title, streamTo(response, answering())]);
    });

    expect(await stats).toMatchObject({ measuredAt: 'handover', firstAnswerTextMs: 500 });
  });

  test('have no mark for text that was made after the client left', async () => {
    let stream;
    const handler = async (response) => {
      await sleep(100);
      stream = traceStream('chat', () => answering().stream(QUESTION));
      for await (const { text } of stream) response.write(text);
      response.end();
    };
    await askOf(handler, { leave: sleep(50) });
    await sleep(1000);

    expect(await stream.stats).toMatchObject({ status: 'abandoned', firstAnswerTextMs: null });
    expect((await request()).status).toBe('abandoned');
  });
});

describe('work that starts after the client has left', () => {
  const OWN_REQUEST = { status: 'completed', measured_from: 'run', answer_ms: 600 };
  const callAfter = (milliseconds) => sleep(milliseconds).then(() => answering().invoke(QUESTION));

  test.each([0, 100])(
    'is part of its request, although the server has ended the response (first call at %d ms)',
    async (atMs) => {
      const handler = async (response) => {
        response.on('close', () => response.end());
        await callAfter(atMs).then(() => callAfter(0));
      };
      await askOf(handler, { leave: sleep(50) });
      await sleep(5000);

      expect((await request()).status).toBe('abandoned');
      expect(tracing.tree().filter((path) => path === 'request ChatOpenAI > chat answer')).toHaveLength(2);
    },
  );

  test('is a request of its own a minute later, as from a timer that the route began', async () => {
    await askOf(() => callAfter(61_000), { leave: sleep(50) });
    await sleep(70_000);

    expect(await request()).toMatchObject(OWN_REQUEST);
  });
});

describe('text that is not in the response', () => {
  test.each([
    ['before', 'arrival', 700],
    ['after', 'run', 600],
  ])('a job that starts %s its 202 is marked at the hand-over', async (when, measured_from, answer_ms) => {
    const reply = await askOf(async (response) => {
      const model = await sleep(100, answering());
      if (when === 'before') void model.invoke(QUESTION);
      response.writeHead(202, { 'content-type': 'application/json' }).end('{"job":"7","status":"accepted"}');
      if (when === 'after') void model.invoke(QUESTION);
    });
    await sleep(1000);

    expect(reply.status).toBe(202);
    expect(await request()).toMatchObject({ status: 'completed', measured_from, measured_at: 'handover', answer_ms });
  });

  test.each([
    ['with no wrapper', 'run', 400, (reply) => reply((text) => text)],
    ['with the recipe', 'wrapper', 500, (reply) => traceRequest('chat', ({ delivered }) => reply(delivered))],
  ])('each message of a WebSocket is a request, %s', async (_, measured_from, answer_ms, around) => {
    const { server, port } = await serve();
    new WebSocketServer({ server }).on('connection', (socket) =>
      socket.on('message', () =>
        around(async (delivered) => {
          for await (const { text } of await (await sleep(100, answering())).stream(QUESTION)) {
            socket.send(text);
            delivered(text);
          }
        }),
      ),
    );
    const client = new WebSocket(`ws://127.0.0.1:${port}`);
    await once(client, 'open');
    for (let turn = 0; turn < 2; turn++) {
      const start = performance.now();
      const first = new Promise((resolve) =>
        client.on('message', (text) => String(text).includes(FIRST_WORD) && resolve(performance.now() - start)),
      );
      client.send(QUESTION);
      expect(Math.round(await first)).toBe(500);
      await sleep(1000);
    }
    client.terminate();

    const turn = { status: 'completed', measured_from, measured_at: 'handover', answer_ms };
    expect(await requests(2)).toMatchObject([turn, turn]);
  });

  test.each([
    [500, { status: 'error', 'error.type': '500' }],
    [422, { status: 'completed_without_answer_text' }],
  ])('an answer that a %d took the place of has no mark', async (status, expected) => {
    await askOf(async (response) => {
      await answering().invoke(QUESTION);
      response.writeHead(status).end('That could not be done.');
    });

    const reported = await request();
    expect(reported).toMatchObject(expected);
    expect(reported.answer_ms).toBeUndefined();
  });

  test.each([
    ['a 500', (response) => response.writeHead(500).end()],
    ['an apology', (response) => response.end('Sorry, please try again later.')],
    ['a broken connection', (response) => response.destroy()],
  ])("a model's failure that ends in %s is that model's error", async (_, fail) => {
    const model = provider.adapter('openai', 'answer', [{ status: 503 }], { maxRetries: 0 });
    await askOf((response) => model.invoke(QUESTION).catch(() => fail(response)));

    const reported = await request();
    expect(reported).toMatchObject({
      status: 'error',
      'error.type': tracing.one('chat answer').attributes['error.type'],
    });
    expect(reported.answer_ms).toBeUndefined();
  });
});
