import { on, once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { RemoteGraph } from '@langchain/langgraph/remote';
import { Client } from '@langchain/langgraph-sdk';
import { traceStream } from 'first-text';
import { beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { ANSWER, HTTP_ROUTE, MARK, MEASURED_FROM, STATUS, WAIT } from '../../src/attributes.ts';
import { numberOf, textOf } from '../../src/report/span.ts';
import { pack } from './package.ts';
import { NEWEST_LANGCHAIN, newProject, SDK_3 } from './project.ts';
import { copyRecipes, eventually, FIRST_WORD, postJson, REPLY_MS, timeFirstWord, useBackEnds } from './recipes.ts';

const { expectWait, requests, requestWithId, startServer } = await useBackEnds();
const QUESTION = 'Will it keep me dry?';
let project;

beforeAll(async () => {
  project = await newProject(24);
  cpSync(join(import.meta.dirname, 'langgraph'), project.folder, { recursive: true });
  copyRecipes(project, 'express.mjs', 'websocket.mjs', 'agent.mjs');
  const servers = ['express@5', 'compression@1', 'ws@8', 'langchain@1', '@langchain/langgraph-cli@1'];
  await project.install([await pack(), ...SDK_3, ...NEWEST_LANGCHAIN, ...servers]);
});

test('the recipe for Express', async () => {
  const url = await startServer(project, () => ['--import', 'first-text/register', 'express.mjs']);
  const ask = (id) => timeFirstWord(() => postJson(`${url}/chat`, id, { question: QUESTION }));
  await ask('warm-express');

  expect(textOf(await expectWait('express', await ask('express')), HTTP_ROUTE)).toBe('/chat');
});

test('the recipe for a WebSocket', async () => {
  const url = await startServer(project, () => ['--import', 'first-text/register', 'websocket.mjs']);
  const socket = new WebSocket(url);
  await once(socket, 'open');
  const start = performance.now();
  socket.send(QUESTION);
  for await (const [text] of on(socket, 'message')) if (String(text) === FIRST_WORD) break;
  const waited = performance.now() - start;

  const span = await eventually(() => requests().find(({ name }) => name === 'request chat') ?? expect.unreachable());
  socket.terminate();
  expect(textOf(span, STATUS)).toBe('completed');
  expect(Math.abs(numberOf(span, MARK.answer.attribute) - waited)).toBeLessThan(400);
});

describe("LangGraph's server", () => {
  const input = { messages: [{ role: 'user', content: QUESTION }] };
  let apiUrl;
  const clientFor = (id) => new Client({ apiUrl, apiKey: 'none', defaultHeaders: { 'x-request-id': id } });
  const newThread = async () => (await clientFor('thread').threads.create()).thread_id;
  const timeStream = (id, graph, streamMode, thread = null) =>
    timeFirstWord(() => clientFor(id).runs.stream(thread, graph, { input, streamMode }));

  beforeAll(async () => {
    const options = ['--no-browser', '--no-reload', '--host', '127.0.0.1', '--n-jobs-per-worker', '2'];
    apiUrl = await startServer(project, (port) => ['node_modules/.bin/langgraphjs', 'dev', ...options, '--port', port]);
    await Promise.all(['agent', 'shop'].map((graph) => timeStream(`warm-${graph}`, graph)));
  });

  test.each(['values', 'updates', 'messages', 'messages-tuple', 'custom', 'events', 'debug', 'tasks', 'checkpoints'])(
    'in %s mode',
    async (mode) => {
      const span = await expectWait(mode, await timeStream(mode, 'shop', mode, await newThread()));
      expect([span.name, textOf(span, ANSWER.model), textOf(span, ANSWER.selectedBy)]).toEqual([
        'request shop',
        'answer',
        'output',
      ]);
    },
  );

  test.each(['tools', 'lifecycle'])('%s mode carries no text, so its mark is a guess', async (mode) => {
    expect(await timeStream(mode, 'shop', mode)).toBeUndefined();
    expect(textOf(await requestWithId(mode), ANSWER.selectedBy)).toBe('guess');
  });

  test('runs.wait', async () => {
    await expectWait(
      'wait',
      await timeFirstWord(async () => [await clientFor('wait').runs.wait(null, 'shop', { input })]),
    );
  });

  test("a thread's second turn is not marked at the first one's reply, which the state repeats", async () => {
    const thread_id = await newThread();
    await timeStream('turn-1', 'agent', 'values', thread_id);
    const start = performance.now();
    let waited;
    for await (const { data } of clientFor('turn-2').runs.stream(thread_id, 'agent', { input }))
      if (data.messages?.length === 4) waited ??= performance.now() - start;

    await expectWait('turn-2', waited);
  });

  test('six users on two workers wait in its queue', async () => {
    const users = [1, 2, 3, 4, 5, 6].map((user) => `user-${user}`);
    const waits = await Promise.all(users.map((id) => timeStream(id, 'agent')));
    const spans = await Promise.all(users.map((id, index) => expectWait(id, waits[index])));

    expect(Math.max(...spans.map((span) => numberOf(span, WAIT.app)))).toBeGreaterThan(2 * REPLY_MS - 400);
  });

  test('a user who leaves before the text has no mark', async () => {
    const body = await postJson(`${apiUrl}/runs/stream`, 'leaves', { assistant_id: 'agent', input });
    await body.cancel();
    const span = await requestWithId('leaves');

    expect([textOf(span, STATUS), numberOf(span, MARK.answer.attribute)]).toEqual(['abandoned', undefined]);
  });

  test('a background run is measured from its own start', async () => {
    await clientFor('background').runs.create(null, 'agent', { input });
    await eventually(() => expect(requests().filter((span) => textOf(span, MEASURED_FROM) === 'run')).toHaveLength(1));
  });

  test.each([
    ["the SDK's client", 'messages'],
    ["the SDK's client", 'messages-tuple'],
    ["the SDK's client", 'values'],
    ['RemoteGraph', 'messages'],
    ['RemoteGraph', 'updates'],
  ])('%s in %s mode is measured from the calling side', async (caller, streamMode) => {
    const client = clientFor('caller');
    const stream = traceStream('chat', () =>
      caller === 'RemoteGraph'
        ? new RemoteGraph({ graphId: 'shop', client }).stream(input, { streamMode })
        : client.runs.stream(null, 'shop', { input, streamMode }),
    );
    const waited = await timeFirstWord(() => stream);

    expect(Math.abs((await stream.stats).firstAnswerTextMs - waited)).toBeLessThan(200);
  });
});
