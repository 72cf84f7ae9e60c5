import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { SimpleChatModel } from '@langchain/core/language_models/chat_models';
import { pauseIO } from 'first-text';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ours, useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const PATH = '/v1/chat/completions?key=SECRET';

/** Each posts to a URL, and resolves to the status. */
const CLIENTS = {
  fetch: async (url) => {
    const response = await fetch(url, { method: 'POST' });
    await response.text();
    return response.status;
  },
  http: async (url) => {
    const [response] = await once(http.request(url, { method: 'POST' }).end(), 'response');
    await once(response.resume(), 'end');
    return response.statusCode;
  },
  http2: async (url) => {
    const { origin, pathname, search } = new URL(url);
    const session = http2.connect(origin).on('error', () => {});
    const stream = session.request({ ':method': 'POST', ':path': pathname + search }).end();
    return new Promise((resolve, reject) =>
      stream
        .on('response', (headers) => resolve(headers[':status']))
        .on('error', reject)
        .on('close', reject),
    ).finally(() => session.destroy());
  },
};

/** A reply is a status with its headers, or `drop`. After the last, each is a 200. */
async function serve(client, ...replies) {
  const server = (client === 'http2' ? http2 : http).createServer((request, response) => {
    const reply = replies.shift() ?? [200];
    if (reply === 'drop') request.socket.destroy();
    else response.writeHead(...reply).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** An adapter whose SDK does `work`, unknown to LangChain. */
async function callWith(work) {
  class Adapter extends SimpleChatModel {
    _llmType() {
      return 'own';
    }

    _call() {
      return work().then(() => 'Hello');
    }
  }
  await new Adapter({}).invoke('Hello?');
  const span = tracing.one('chat');
  return { span, ...ours(span), failures: span.events.filter(({ name }) => name === 'failed_attempt').map(ours) };
}

describe.each(Object.entries(CLIENTS))('%s', (client, post) => {
  const retrying = async (url) => {
    while ((await post(url).catch(() => 0)) !== 200) await sleep(30);
  };

  test("an SDK's own retries are attempts, with nothing of the URL but its host", async () => {
    const url = await serve(
      client,
      [429, { 'Retry-After': '2', 'retry-after-ms': '1500' }],
      [503, { 'Retry-After': '3' }],
    );
    const call = await callWith(() => retrying(url + PATH));

    expect(call).toMatchObject({
      attempts: 3,
      'server.address': '127.0.0.1',
      'server.port': Number(new URL(url).port),
    });
    expect(call.failures).toMatchObject([
      { 'attempt.number': 1, 'http.response.status_code': 429, 'error.type': '429', 'attempt.retry_after_ms': 1500 },
      { 'attempt.number': 2, 'http.response.status_code': 503, 'attempt.retry_after_ms': 3000 },
    ]);
    expect(call['wait.retry_ms']).toBeGreaterThan(50);
    expect(call.connect_ms).toBeGreaterThan(0);
    expect(JSON.stringify([call.span.attributes, call.span.events])).not.toMatch(/SECRET|completions/);
  });

  test('a connection that breaks is a failed attempt with no status', async () => {
    const url = await serve(client, 'drop');
    const { attempts, failures } = await callWith(() => retrying(url + PATH));

    expect(attempts).toBe(2);
    expect(failures.map((failure) => failure['http.response.status_code'])).toEqual([undefined]);
  });

  test('a request for credentials, a redirect and a request after the reply are no attempts', async () => {
    const url = await serve(client, [500], [307], [200], [500]);
    const call = await callWith(async () => {
      for (const path of ['/token', PATH, PATH, PATH]) await post(url + path);
    });

    expect(call).toMatchObject({ attempts: 1, failures: [] });
  });
});

test.each(['fetch', 'http'])('%s: a connection that was open already has no time', async (client) => {
  const url = await serve(client);
  await CLIENTS[client](url);
  await sleep(50);
  const call = await callWith(() => CLIENTS[client](url + PATH));

  expect(call.attempts).toBe(1);
  expect(call).not.toHaveProperty('connect_ms');
});

test.each([
  '/v1/embeddings',
  '/api/embed',
  '/v2/rerank',
  '/models/m:embedContent',
  '/publishers/google/models/m:countTokens',
])("a chat call's request to %s does not hide its attempts", async (path) => {
  const [other, url] = [await serve('fetch'), await serve('fetch', [503])];
  const call = await callWith(async () => {
    for (const to of [other + path, url + PATH, url + PATH]) await CLIENTS.fetch(to);
  });

  expect(call).toMatchObject({ attempts: 2, 'server.port': Number(new URL(url).port) });
});

test.each([
  ['/publishers/google/models/m:streamGenerateContent', 'gcp.vertex_ai'],
  ['/publishers/anthropic/models/m:streamRawPredict', 'gcp.vertex_ai'],
  ['/publishers/google/models/m:predict', 'gcp.vertex_ai'],
  ['/locations/l/endpoints/1:generateContent', 'gcp.vertex_ai'],
  ['/v1beta/models/m:generateContent', 'gcp.gemini'],
  ['/gateway/v1/embeddings', 'openai'],
])('a raw call to %s is to %s', async (path, provider) => {
  const url = await serve('fetch');
  await pauseIO('raw', () => CLIENTS.fetch(url + path), { kind: 'embedding' });

  expect(tracing.one('raw').attributes['gen_ai.provider.name']).toBe(provider);
});

test.each([
  ['1.5', 1500],
  ['Sun, 06 Nov 1994 08:49:37 GMT', 0],
  ['2, 2', undefined],
  ['in 5', undefined],
  ['0x10', undefined],
  ['-1', undefined],
])('`Retry-After: %s` is %s', async (value, expected) => {
  const url = await serve('fetch', [429, { 'retry-after': value }]);
  const { failures } = await callWith(() => CLIENTS.fetch(url + PATH));

  expect(failures.map((failure) => failure['attempt.retry_after_ms'])).toEqual([expected]);
});

test('`http2.connect` can still be promisified', async () => {
  const session = await promisify(http2.connect)(await serve('http2'));

  expect(session.connecting).toBe(false);
  session.destroy();
});

test('calls that overlap each get their own attempts', async () => {
  const urls = await Promise.all([0, 1, 2].map((failures) => serve('fetch', ...Array(failures).fill([503]))));
  const ask = async (url) => {
    while ((await CLIENTS.fetch(url + PATH)) !== 200);
  };
  await Promise.all(urls.map((url, index) => pauseIO(`raw ${index}`, () => ask(url), { kind: 'chat' })));

  expect(urls.map((_, index) => ours(tracing.one(`raw ${index}`)).attempts)).toEqual([1, 2, 3]);
});

test('a raw call has the provider whose API it uses, unless it names its own', async () => {
  const url = await serve('fetch');
  const ask = () => CLIENTS.fetch(`${url}/v1/messages`);
  await pauseIO('found', ask, { kind: 'chat' });
  await pauseIO('named', ask, { kind: 'chat', provider: 'gateway', model: 'large' });
  await pauseIO('no model', ask);

  expect(tracing.one('found').attributes).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'anthropic',
  });
  expect(tracing.one('named').attributes).toMatchObject({
    'gen_ai.provider.name': 'gateway',
    'gen_ai.request.model': 'large',
  });
  expect(tracing.one('no model').attributes).toEqual({ 'first_text.io.kind': 'other' });
});
