import { Agent } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';
import { FIRST_WORD, QUESTION, sse, streamTo, useChat } from './support/chat.ts';
import { ask, connectHttp2 } from './support/client.ts';
import { PROTOCOLS, serve } from './support/serve.ts';

const { answering, expectAtSocket, request, requests, tracing } = useChat();
useVirtualTime();

async function uploadSlowly(outgoing) {
  outgoing.write('{"question":');
  await sleep(100);
  outgoing.end('"Dry?"}');
}

const WAYS_TO_SERVE = [
  ...PROTOCOLS.map((protocol) => [protocol, (handler) => serve(handler, protocol)]),
  [
    "HTTP/2's stream API",
    async (handler) => {
      const target = await serve(undefined, 'HTTP/2');
      target.server.on('stream', (stream) => {
        const setHeader = (name, value) => stream.closed || stream.respond({ [name]: value });
        const write = (chunk) => stream.closed || stream.write(chunk);
        handler(
          stream.on('error', () => {}),
          { setHeader, write, end: () => stream.end() },
        );
      });
      return target;
    },
  ],
];

describe.each(WAYS_TO_SERVE)('%s', (_, start) => {
  test('the clock runs from arrival to the socket', async () => {
    const target = await start(async (_, response) => streamTo(response, await sleep(600, answering())));
    const { wait, name } = await expectAtSocket(await ask(target), 1000);

    expect(wait).toEqual({ app: 600, provider: 400 });
    expect(name).toBe('request ChatOpenAI');
  });

  test("a model that is called from the body's listeners is in the exchange", async () => {
    const target = await start((incoming, response) =>
      incoming.on('data', () => {}).on('end', () => streamTo(response, answering())),
    );
    await expectAtSocket(await ask(target, { write: uploadSlowly }), 500);
  });

  test.each([
    ['before the model is called', 50],
    ['before any text', 300],
  ])('a client that leaves %s makes the request abandoned, with no mark', async (_, atMs) => {
    const target = await start(async (_, response) => streamTo(response, await sleep(100, answering())));
    const reply = await ask(target, { leave: sleep(atMs) });
    await sleep(1000);

    const reported = await request();
    expect(reply.text).not.toContain(FIRST_WORD);
    expect(reported).toMatchObject({ status: 'abandoned', measured_from: 'arrival', measured_at: 'socket' });
    expect([reported.answer_ms, reported.visible_ms]).toEqual([undefined, undefined]);
  });

  test('a client that leaves after the first word keeps its mark', async () => {
    const target = await start((_, response) => streamTo(response, answering()));
    const reply = await ask(target, { leave: sleep(500) });
    await sleep(1000);

    expect(Math.round(reply.timeOf(FIRST_WORD))).toBe(400);
    expect(await request()).toMatchObject({ status: 'abandoned', answer_ms: 400, measured_at: 'socket' });
  });
});

test('a kept-alive connection serves one user after another, each from their own arrival', async () => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => agent.destroy());
  const target = await serve((incoming, response) =>
    incoming.resume().on('end', () => streamTo(response, answering(Number(incoming.url.slice(1))))),
  );
  const waits = [];
  for (const path of ['/300', '/100', '/200']) {
    waits.push(Math.round((await ask(target, { agent, path, write: uploadSlowly })).timeOf(FIRST_WORD)));
    await sleep(1000);
  }

  expect(target.sockets).toHaveLength(1);
  expect(waits).toEqual([400, 200, 300]);
  expect((await requests(3)).map(({ answer_ms }) => answer_ms)).toEqual(waits);
  expect(new Set(tracing.requests().map((span) => span.spanContext().traceId)).size).toBe(3);
});

test('the streams of one HTTP/2 connection are requests of their own', async () => {
  const model = answering();
  const target = await serve(
    async ({ url }, response) => streamTo(response, await sleep(Number(url.slice(1)), model)),
    'HTTP/2',
  );
  const session = await connectHttp2(target);
  const replies = await Promise.all(['/10', '/50', '/90'].map((path) => ask(target, { session, path })));

  expect(replies.map((reply) => Math.round(reply.timeOf(FIRST_WORD)))).toEqual([410, 450, 490]);
  expect((await requests(3)).map(({ answer_ms }) => answer_ms)).toEqual([410, 450, 490]);
});

test('a request that expects 100 Continue counts from its headers', async () => {
  const target = await serve();
  target.server.on('checkContinue', async (_, response) => {
    await sleep(100);
    response.writeContinue();
    response.writeHead(200, ['Content-Type', 'text/event-stream']);
    response.end(sse((await answering().invoke(QUESTION)).text));
  });
  await expectAtSocket(await ask(target, { headers: { expect: '100-continue' } }), 700);
});
