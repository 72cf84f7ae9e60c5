import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { request as httpRequest, IncomingMessage, ServerResponse } from 'node:http';
import { Server } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { JsonStrings } from '../../src/observe/http/json-strings.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';
import { QUESTION, sse, streamTo, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { PROTOCOLS, serve } from './support/serve.ts';

const { answering, request, tracing } = useChat();
useVirtualTime();

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** What `observe` gives with the instrumentation on, which must be what it gives with it off. */
async function onAndOff(observe) {
  const on = await observe();
  await request();
  tracing.instrumentation.disable();
  expect(await observe()).toEqual(on);
  expect(tracing.requests()).toHaveLength(1);
  return on;
}

describe.each(PROTOCOLS)('%s, on and off', (protocol) => {
  test('the client gets the same bytes at the same times', async () => {
    const timeline = await onAndOff(async () => {
      const { status, headers, reads } = await ask(
        await serve((_, response) => streamTo(response, answering()), protocol),
      );
      const byTime = Object.fromEntries(reads.map(({ at, text }) => [Math.round(at), text]));
      return { status, headers: { ...headers, date: undefined }, byTime };
    });
    expect(Object.keys(timeline.byTime)).toEqual(['400', '600']);
  });

  test('the server sees the same back-pressure, results, listeners and errors', async () => {
    const seen = await onAndOff(async () => {
      const log = [];
      const attempt = (action) => {
        try {
          log.push(action());
        } catch ({ code }) {
          log.push(code);
        }
      };
      const target = await serve(async (_, response) => {
        const { text } = await answering().invoke(QUESTION);
        attempt(() => (response.stream ?? response).listenerCount('close'));
        attempt(() => response.write(text));
        attempt(() => response.write(Buffer.alloc(1 << 20, 'a')));
        await once(response, 'drain');
        attempt(() => response.write(7));
        attempt(() => response.writeHead(200));
        await new Promise((resolve) => response.write('', resolve));
        attempt(() => response.end('.') === response);
      }, protocol);
      return { length: (await ask(target)).bytes.length, log };
    });
    expect(seen.log.slice(1)).toEqual([
      true,
      false,
      'ERR_INVALID_ARG_TYPE',
      expect.stringMatching(/HEADERS_SENT/),
      true,
    ]);
  });
});

test('turning it off takes every patch away', () => {
  const patched = () => [
    Object.hasOwn(Server.prototype, 'emit'),
    Object.hasOwn(IncomingMessage.prototype, 'emit'),
    ...['emit', 'write', 'end'].map((name) => Object.hasOwn(ServerResponse.prototype, name)),
  ];
  expect(patched()).not.toContain(false);
  tracing.instrumentation.disable();
  expect(patched()).not.toContain(true);
});

test("a later patch of every emitter's emit still sees a request's events", async () => {
  const emit = vi.spyOn(EventEmitter.prototype, 'emit');
  onTestFinished(() => emit.mockRestore());
  await ask(await serve((_, response) => response.end()));

  expect(emit.mock.calls.map(([event]) => event)).toEqual(expect.arrayContaining(['request', 'prefinish']));
  expect(emit.mock.contexts.some((emitter) => emitter instanceof ServerResponse)).toBe(true);
});

describe('a response of 256 MB that never holds the answer', () => {
  const MEGABYTE = 1 << 20;
  const fill = (text) => Buffer.alloc(MEGABYTE, text);

  async function memory() {
    for (let round = 0; round < 2; round++) await nextTurn(collectGarbage());
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  }

  test.each([
    ['text', { 'content-type': 'text/plain' }, fill('lorem ipsum ')],
    ['JSON', { 'content-type': 'application/json' }, fill('{"row":"lorem ipsum","id":"7"},')],
    ['one JSON string', { 'content-type': 'application/json' }, fill('a'), '{"file":"'],
    ['events', { 'content-type': 'text/event-stream' }, fill(sse({ row: 'lorem ipsum' }))],
    ['one event', { 'content-type': 'text/event-stream' }, fill('a'), 'data: '],
    ['gzip', { 'content-encoding': 'gzip' }, gzipSync(randomBytes(MEGABYTE))],
  ])('is neither kept nor read through, as %s', async (_, headers, piece, opening = '') => {
    const read = JsonStrings.prototype.read;
    let searched = 0;
    JsonStrings.prototype.read = function (json) {
      searched += json.length;
      read.call(this, json);
    };
    onTestFinished(() => {
      JsonStrings.prototype.read = read;
    });
    let growth;
    const { port } = await serve(async (_, response) => {
      await answering().invoke(QUESTION);
      const before = await memory();
      response.writeHead(200, headers).write(opening);
      for (let sent = 0; sent < 256; sent++) if (!response.write(piece)) await once(response, 'drain');
      growth = (await memory()) - before;
      response.end();
    });
    const [incoming] = await once(httpRequest({ host: '127.0.0.1', port, agent: false }).end(), 'response');
    await once(incoming.resume(), 'end');

    expect(growth).toBeLessThan(16 * MEGABYTE);
    expect(searched).toBeLessThan(8 * MEGABYTE);
    expect(await request()).toMatchObject({ status: 'completed', 'answer.selected_by': 'guess' });
  });
});

test('a response is let go of, although something that began in its exchange lives on', async () => {
  let reference;
  const target = await serve((_, response) => {
    reference = new WeakRef(response);
    const timer = setInterval(() => {}, 60_000);
    lasting.push(timer);
    return streamTo(response, answering());
  });
  const lasting = [];
  onTestFinished(() => lasting.forEach(clearInterval));
  await ask(target);
  await request();
  await sleep(10);

  await expect
    .poll(() =>
      nextTurn(collectGarbage())
        .then(() => nextTurn(collectGarbage()))
        .then(() => reference.deref() === undefined),
    )
    .toBe(true);
});
