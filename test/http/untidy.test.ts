import { ServerResponse } from 'node:http';
import { JsonOutputParser } from '@langchain/core/output_parsers';
import { RunnableLambda } from '@langchain/core/runnables';
import { traceStream } from 'first-text';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { says } from '../support/provider.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';
import { QUESTION, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { serve } from './support/serve.ts';

const { answering, provider, request, requests, tracing } = useChat();
useVirtualTime();

const GUESS = { 'answer.selected_by': 'guess' };
const saying = async (name, text, afterMs) => (await provider.model(name, says(text, afterMs)).invoke(QUESTION)).text;

async function askForEvents(handler, options?) {
  const target = await serve(async (_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    await handler((data) => response.write(`data: ${JSON.stringify(data)}\n\n`), response);
    response.end();
  });
  return ask(target, options);
}

test('a stream that is collected and rendered is marked when it is written, and not at a heartbeat', async () => {
  await askForEvents(async (send, response) => {
    let markdown = '';
    for await (const { text } of await provider.model('m', says('**Yes**, it is waterproof', 300, 600)).stream('Hi')) {
      markdown += text;
      response.write(': alive\n\n');
    }
    send({ html: marked.parse(markdown) });
  });

  expect(await request()).toMatchObject({ answer_ms: 900, measured_at: 'socket', ...GUESS });
});

test('text that is made after the response has ended is no sure answer', async () => {
  await askForEvents(async (send) => send(await Promise.race([answering().invoke(QUESTION), sleep(100, 'Too slow')])));
  await sleep(1_000);

  expect(await request()).toMatchObject({ measured_at: 'handover', ...GUESS });
});

test('a short answer is known by its field, between a label and longer suggestions', async () => {
  await askForEvents(async (send) => {
    send({ intent: await saying('classifier', 'product_question', 100) });
    send({ answer: await saying('writer', 'Yes.', 200) });
    send({ suggestions: await saying('suggester', 'Which sizes are in stock? How do I wash it?', 300) });
  });

  expect(await request()).toMatchObject({ answer_ms: 300, 'answer.model': 'writer' });
});

test('passing over a short text in the same field is a guess', async () => {
  await askForEvents(async (send) => {
    send({ text: await saying('writer', 'Yes.', 200) });
    send({ text: await saying('suggester', 'Which sizes are in stock? How do I wash it?', 300) });
  });

  expect(await request()).toMatchObject(GUESS);
});

test("a heartbeat's status is not an answer of the same word", async () => {
  await askForEvents(async (send) => {
    const answer = await saying('writer', 'OK', 200);
    send({ status: 'OK' });
    send({ answer: await sleep(300, answer) });
  });

  expect(await request()).toMatchObject({ answer_ms: 500 });
});

test('parsed JSON that grows is marked at its first value', async () => {
  const json = '{"answer":"Yes, the jacket is fully waterproof and has taped seams."}';
  const chain = provider.model('m', says(json, 300, 900)).pipe(new JsonOutputParser());
  await askForEvents(async (send) => {
    for await (const partial of await chain.stream(QUESTION)) send(partial);
  });

  expect(await request()).toMatchObject({ answer_ms: 300, measured_at: 'socket' });
});

test("a stream has its trace's id before any run has started", async () => {
  let traceId;
  await askForEvents(async (send) => {
    const stream = traceStream('chat', () => sleep(10).then(() => answering().stream(QUESTION)));
    traceId = stream.traceId;
    for await (const { text } of stream) send({ text });
  });
  await request();

  expect(traceId).toBe(tracing.requests()[0].spanContext().traceId);
});

test('a route that caps the length of its answer has completed', async () => {
  await askForEvents(async (send) => {
    let length = 0;
    for await (const { text } of await answering().stream(QUESTION)) {
      send({ text });
      length += text.length;
      if (length > 24) break;
    }
  });

  expect(await request()).toMatchObject({ status: 'completed', answer_ms: 400 });
});

test.each([
  ['[DONE]', 'completed'],
  ['more to come', 'abandoned'],
])('a client that hangs up after %s leaves the request %s', async (last, status) => {
  await askForEvents(
    async (send, response) => {
      send({ text: await saying('writer', 'Yes, it is.', 200) });
      response.write(`data: ${last}\n\n`);
      await sleep(1_000);
    },
    { leave: sleep(500) },
  );

  expect(await request()).toMatchObject({ status, answer_ms: 200 });
});

test('later turns of a response that stays open are requests of their own', async () => {
  await askForEvents(async (send) => {
    for (const turn of ['First reply', 'Second reply']) {
      send({ text: await saying('writer', turn, 200) });
      await sleep(15_000);
    }
  });

  expect(await requests(2)).toMatchObject([
    { status: 'completed', answer_ms: 200, measured_from: 'arrival' },
    { status: 'completed', answer_ms: 200, measured_from: 'run' },
  ]);
});

test("a patched method keeps its name and length, and a result's getters are left alone", async () => {
  let reads = 0;
  await RunnableLambda.from(() => ({
    get answer() {
      return ++reads;
    },
  })).invoke('Hi');

  expect([reads, ServerResponse.prototype.write.name, ServerResponse.prototype.write.length]).toEqual([0, 'write', 3]);
});
