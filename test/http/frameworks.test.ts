import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { createAdaptorServer } from '@hono/node-server';
import express5 from 'express';
import express4 from 'express4';
import fastify from 'fastify';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { describe, expect, test } from 'vitest';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';
import { QUESTION, sse, streamTo, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { listen, serve } from './support/serve.ts';

const { answering, expectAtSocket, tracing } = useChat();
useVirtualTime();

/** All that says `secret` must stay in the process. */
const PRIVATE = {
  path: '/users/secret-user/chat?token=secret-token',
  headers: { authorization: 'Bearer secret-key', cookie: 'id=secret-cookie', 'content-type': 'application/json' },
  async write(outgoing) {
    outgoing.write('{"question":');
    outgoing.end(await sleep(100, '"secret question"}'));
  },
};

async function expectRoute(target, route, atMs, request = PRIVATE) {
  const reported = await expectAtSocket(await ask(target, request), atMs);
  const exported = tracing.spans.map(({ name, attributes, events, status }) => ({ name, attributes, events, status }));

  expect(reported['http.route']).toBe(route);
  expect(JSON.stringify(exported)).not.toMatch(/secret|jacket/);
}

describe.each([
  ['Express 4', express4],
  ['Express 5', express5],
])('%s', (_, express) => {
  const chat = (_, response) => streamTo(response, answering());
  const router = (path) => express.Router().post(path, chat);

  test('counts the body and the middleware, and names the route', async () => {
    const app = express().use(express.json(), (_, __, next) => sleep(200).then(() => next()));
    await expectRoute(await serve(app.post('/users/:id/chat', chat)), '/users/:id/chat', 700);
  });

  test.each([
    ['a router on a fixed path', (app) => app.use('/users', router('/:id/chat')), '/users/:id/chat'],
    ['a router at the root', (app) => app.use(router('/users/:id/chat')), '/users/:id/chat'],
    ['a router in a router', (app) => app.use(express.Router().use('/users', router('/:id/chat'))), '/users/:id/chat'],
    ['a router on a path with a parameter', (app) => app.use('/users/:id', router('/chat')), undefined],
    ['a router on an expression', (app) => app.use(/^\/users\/[^/]+/, router('/chat')), undefined],
    [
      'an application on a path with a parameter',
      (app) => app.use('/users/:id', express().post('/chat', chat)),
      undefined,
    ],
    ['middleware alone', (app) => app.use(chat), undefined],
  ])('gives a template or nothing for %s', async (_, mount, route) => {
    await expectRoute(await serve(mount(express())), route, 400);
  });
});

describe.each([
  ['Fastify', false],
  ['Fastify on HTTP/2', true],
])('%s', (_, http2) => {
  async function start(handler) {
    const app = fastify({ http2 }).addHook('preHandler', () => sleep(200));
    await app.register(async (users) => users.post('/:id/chat', handler), { prefix: '/users' }).ready();
    return { ...(await listen(app.server)), isHttp2: http2 };
  }

  test('returns JSON', async () => {
    const target = await start(async () => ({ reply: (await answering().invoke(QUESTION)).text }));
    await expectRoute(target, '/users/:id/chat', 900);
  });

  test('sends a stream', async () => {
    const target = await start(async (_, reply) => {
      const events = Readable.from(await answering().stream(QUESTION)).map(({ text }) => sse({ text }));
      return reply.type('text/event-stream').send(events);
    });
    await expectRoute(target, '/users/:id/chat', 700);
  });
});

describe('Hono', () => {
  function start(handler) {
    const app = new Hono().post('/users/:id/chat', async (context) => handler(context, await context.req.json()));
    return listen(createAdaptorServer({ fetch: app.fetch, createServer, overrideGlobalObjects: false }));
  }

  test('returns JSON', async () => {
    const target = await start(async (context) => context.json({ reply: (await answering().invoke(QUESTION)).text }));
    await expectRoute(target, undefined, 700);
  });

  test('streams events', async () => {
    const target = await start((context) =>
      streamSSE(context, async (stream) => {
        for await (const { text } of await answering().stream(QUESTION)) await stream.writeSSE({ data: text });
      }),
    );
    await expectRoute(target, undefined, 500);
  });
});
