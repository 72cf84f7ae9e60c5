import { RemoteGraph } from '@langchain/langgraph/remote';
import { Client } from '@langchain/langgraph-sdk';
import { traceRequest, traceStream } from 'first-text';
import { describe, expect, test } from 'vitest';
import { drain } from '../support/provider.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';
import { ANSWER, FIRST_WORD, QUESTION, sse, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { serve } from './support/serve.ts';

const { request } = useChat();
useVirtualTime();

const INPUT = { messages: [{ role: 'user', content: QUESTION }] };
const HISTORY = [
  { type: 'human', id: 'h0', content: 'Hello' },
  { type: 'ai', id: 'a0', content: 'Good morning! What would you like to know about our range?' },
  { type: 'human', id: 'h1', content: QUESTION },
];
const REPLY = { type: 'ai', id: 'a1', content: ANSWER, tool_calls: [] };
const METADATA = { langgraph_node: 'agent', ls_model_type: 'chat' };

/** Speaks as LangGraph's server does: the first token at 400 ms, and the node's update at 600. */
async function serveGraph(chunkType) {
  const { port } = await serve(async (incoming, response) => {
    const modes = [JSON.parse((await incoming.toArray()).join('')).stream_mode ?? 'values'].flat();
    const isWaiting = incoming.url.endsWith('/wait');
    const send = (mode, event, data) =>
      !isWaiting && modes.includes(mode) && response.write(`event: ${event}\n${sse(data)}`);
    const token = (content, soFar) => {
      send('messages-tuple', 'messages', [{ type: chunkType, id: 'a1', content }, METADATA]);
      send('messages', 'messages/partial', [{ type: 'ai', id: 'a1', content: soFar }]);
    };
    response.setHeader('content-type', isWaiting ? 'application/json' : 'text/event-stream');
    send(modes[0], 'metadata', { run_id: 'r1', attempt: 1 });
    send('values', 'values', { messages: HISTORY });
    send('messages', 'messages/complete', HISTORY);
    send('messages', 'messages/metadata', { a1: { metadata: METADATA } });
    await sleep(100).then(() => token('', ''));
    await sleep(300).then(() => token(FIRST_WORD, FIRST_WORD));
    await sleep(200).then(() => token(ANSWER.slice(FIRST_WORD.length), ANSWER));
    send('messages', 'messages/complete', [REPLY]);
    send('updates', 'updates', { agent: { messages: [REPLY] } });
    send('values', 'values', { messages: [...HISTORY, REPLY] });
    response.end(isWaiting ? JSON.stringify({ messages: [...HISTORY, REPLY] }) : undefined);
  });
  const url = `http://127.0.0.1:${port}`;
  return {
    remote: new RemoteGraph({ graphId: 'shop', url, apiKey: 'none' }),
    runs: new Client({ apiUrl: url, apiKey: 'none' }).runs,
  };
}

const REMOTE_MODES = [
  ['messages', 400],
  ['updates', 600],
  ['values', 600],
  [['messages', 'values'], 400],
];
const CLIENT_MODES = [...REMOTE_MODES, ['messages-tuple', 400], [['messages-tuple', 'values'], 400]];

async function expectMark(atMs, more = {}) {
  expect(await request()).toMatchObject({ status: 'completed', answer_ms: atMs, visible_ms: atMs, ...more });
}

async function askGateway(start) {
  const gateway = await serve(async (_, response) => {
    await sleep(100);
    await drain(start(), (chunk) => void response.write(sse(chunk)));
    response.end();
  });
  return Math.round((await ask(gateway)).timeOf(FIRST_WORD));
}

describe.each([
  ['a JavaScript server', 'ai'],
  ['a Python server', 'AIMessageChunk'],
])('%s', (_, chunkType) => {
  test.each(REMOTE_MODES)('RemoteGraph in %j mode', async (streamMode, atMs) => {
    const { remote } = await serveGraph(chunkType);
    await drain(remote.stream(INPUT, { streamMode }));
    await expectMark(atMs, { wait: { io: atMs } });
  });

  test.each(REMOTE_MODES)('RemoteGraph in %j mode, behind a gateway', async (streamMode, atMs) => {
    const { remote } = await serveGraph(chunkType);
    expect(await askGateway(() => remote.stream(INPUT, { streamMode }))).toBe(100 + atMs);
    await expectMark(100 + atMs, { measured_at: 'socket', wait: { app: 100, io: atMs } });
  });

  test("RemoteGraph's invoke", async () => {
    await (await serveGraph(chunkType)).remote.invoke(INPUT);
    await expectMark(600, { wait: { io: 600 } });
  });

  test.each(CLIENT_MODES)("the SDK's client in %j mode", async (streamMode, atMs) => {
    const { runs } = await serveGraph(chunkType);
    await drain(traceStream('chat', () => runs.stream(null, 'shop', { input: INPUT, streamMode })));
    await expectMark(atMs);
  });

  test.each(CLIENT_MODES)("the SDK's client in %j mode, behind a gateway", async (streamMode, atMs) => {
    const { runs } = await serveGraph(chunkType);
    const start = () => traceStream('chat', () => runs.stream(null, 'shop', { input: INPUT, streamMode }));
    expect(await askGateway(start)).toBe(100 + atMs);
    await expectMark(100 + atMs, { measured_at: 'socket' });
  });

  test("the SDK's runs.wait", async () => {
    const { runs } = await serveGraph(chunkType);
    await traceRequest('chat', () => runs.wait(null, 'shop', { input: INPUT }));
    await expectMark(600);
  });
});
