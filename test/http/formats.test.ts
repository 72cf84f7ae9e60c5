import { toUIMessageStream } from '@ai-sdk/langchain';
import { createUIMessageStream, pipeUIMessageStreamToResponse } from 'ai';
import { traceStream } from 'first-text';
import { writeChatEvents } from 'first-text/events';
import { createAgent } from 'langchain';
import { describe, expect, test } from 'vitest';
import { CALLS_LOOKUP, lookup } from '../support/graphs.ts';
import { says } from '../support/provider.ts';
import { after, sleep, useVirtualTime } from '../support/virtual-time.ts';
import { ANSWER, FIRST_WORD, QUESTION, sse, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { serve } from './support/serve.ts';

const { answering, expectAtSocket, provider, request } = useChat();
useVirtualTime();

const line = (data) => `${JSON.stringify(data)}\n`;
const OPENING = { type: 'start', id: 'c0ffee', question: QUESTION };

/** The content type, what comes before the answer, and one piece of the answer. */
const STREAMS = {
  'plain text': ['text/plain', ' ', (text) => text],
  'SSE of JSON': ['text/event-stream', `: ping\n\n${sse(OPENING)}`, (text) => sse({ delta: { text } })],
  'SSE of JSON strings': ['text/event-stream', ': ping\n\n', sse],
  'SSE of bare text': ['text/event-stream', 'event: open\ndata: ok\n\n', (text) => `data: ${text}\r\n\r\n`],
  NDJSON: ['application/x-ndjson', line(OPENING), (text) => line({ text })],
  'labelled lines': ['text/plain', `f:${line(OPENING)}`, (text) => `0:${line(text)}`],
};

const WRITES = {
  strings: (response, text) => response.write(text),
  'bytes, with no content type': (response, text) => response.write(new TextEncoder().encode(text)),
  base64: (response, text) => response.write(Buffer.from(text).toString('base64'), 'base64'),
};

describe.each(Object.entries(STREAMS))('%s', (_, [contentType, opening, frame]) => {
  test.each(Object.entries(WRITES))('written as %s is marked at the text, not at what opens it', async (way, write) => {
    const target = await serve(async (_, response) => {
      if (!way.includes('no content type')) response.setHeader('content-type', contentType);
      write(response, opening);
      for await (const { text } of await answering().stream(QUESTION)) write(response, frame(await sleep(1, text)));
      response.end();
    });
    const reply = await ask(target);
    const { visible_ms, wait } = await expectAtSocket(reply, 401);

    expect(Math.round(reply.reads[0].at)).toBe(0);
    expect(visible_ms).toBe(401);
    expect(wait.provider).toBe(400);
  });
});

test.each([
  ['a field', (reply) => JSON.stringify({ question: QUESTION, reply: reply.text })],
  ['a serialised message, indented', (reply) => JSON.stringify({ messages: [reply] }, undefined, 2)],
  ['a string', (reply) => JSON.stringify(reply.text)],
  [
    'a field after 300 kB of sources',
    (reply) => JSON.stringify({ sources: 'a "b" '.repeat(50_000), reply: reply.text }),
  ],
])('JSON with the answer as %s is marked when it is sent', async (_, encode) => {
  const target = await serve(async (_, response) => {
    const reply = await sleep(50, await answering().invoke(QUESTION));
    response.writeHead(200, { 'content-type': 'application/json' }).end(encode(reply));
  });
  await expectAtSocket(await ask(target), 650);
});

test.each([
  ['escapes and other scripts', '"是的" \\ it is\n– waterproof 🌧 and warm enough for winter.', (text) => sse({ text })],
  [
    'an opening quote, as bare text',
    '"Dry and warm", say those who have worn it all winter.',
    (text) => `data: ${text}\n\n`,
  ],
  ['one word', 'Yes', (text) => sse({ text })],
])('an answer with %s is found when it is written a byte at a time', async (_, answer, frame) => {
  const target = await serve(async (_, response) => {
    response.setHeader('content-type', 'text/event-stream');
    for await (const { text } of await provider.model('answer', says(answer, 400, 200)).stream(QUESTION))
      for (const byte of Buffer.from(frame(text))) response.write(Uint8Array.of(byte));
    response.end();
  });
  await ask(target);
  expect(await request()).toMatchObject({ answer_ms: 400, measured_at: 'socket' });
});

test('text in an encoding that we cannot read is marked at the next write, as a guess', async () => {
  const target = await serve(async (_, response) => {
    const { text } = await answering().invoke(QUESTION);
    response.end(Buffer.from(await sleep(50, text)).toString('hex'));
  });
  await ask(target);
  expect(await request()).toMatchObject({ answer_ms: 650, measured_at: 'socket', 'answer.selected_by': 'guess' });
});

test('our own chat events are marked at their text', async () => {
  const target = await serve(async (_, response) => {
    const model = await sleep(100, answering());
    await writeChatEvents(
      traceStream('chat', () => model.stream(QUESTION)),
      response,
    );
  });
  expect((await expectAtSocket(await ask(target), 500)).name).toBe('request chat');
});

describe("the AI SDK's UI stream", () => {
  const input = { messages: [{ role: 'user', content: QUESTION }] };
  const agent = () =>
    createAgent({
      model: provider.model('answer', [after(300), CALLS_LOOKUP], says(ANSWER, 400, 200)),
      tools: [lookup(() => sleep(500, 'Waterproof to 20,000 mm, with taped seams.'))],
    });
  const ofAgent = async () => toUIMessageStream(await agent().stream(input, { streamMode: ['values', 'messages'] }));
  const thinking = () =>
    provider.adapter('anthropic', 'answer', [
      [after(100), { reasoning: 'They ask about rain, so I check the fabric.' }, ...says(ANSWER, 300, 200)],
    ]);

  test.each([
    ['a model', 400, async () => toUIMessageStream(await answering().stream(QUESTION))],
    ['a model that reasons first', 400, async () => toUIMessageStream(await thinking().stream(QUESTION))],
    ["an agent's stream", 1200, ofAgent],
    ["an agent's events", 1200, () => toUIMessageStream(agent().streamEvents(input, { version: 'v2' }))],
    [
      'a writer',
      1300,
      () => createUIMessageStream({ execute: async ({ writer }) => writer.merge(await sleep(100).then(ofAgent)) }),
    ],
    ['a wrapper around it', 1300, () => traceStream('chat', () => sleep(100).then(ofAgent))],
  ])('of %s', async (_, atMs, start) => {
    const target = await serve(async (_, response) =>
      pipeUIMessageStreamToResponse({ response, stream: await start() }),
    );
    const reply = await ask(target);

    expect(reply.text).toContain(`"delta":"${FIRST_WORD}`);
    expect((await expectAtSocket(reply, atMs)).visible_ms).toBe(atMs);
  });
});
