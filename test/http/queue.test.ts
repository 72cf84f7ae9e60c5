import { randomUUID } from 'node:crypto';
import { EventEmitter, on } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { line, QUESTION, replyWith } from '../support/graphs.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';
import { FIRST_WORD, sse, useChat } from './support/chat.ts';
import { ask } from './support/client.ts';
import { serve } from './support/serve.ts';

const { answering, request, requests } = useChat();
useVirtualTime();

/** Runs graphs as LangGraph's server does, from a queue. test/installs has the real one, on the real clock. */
function serveFromQueue({ waitsForRun = true } = {}) {
  const graph = line({ respond: replyWith(answering()) });
  const queue = new EventEmitter();
  const jobs = on(queue, 'job');
  onTestFinished(() => jobs.return());

  async function work() {
    for await (const [run_id, response] of jobs) {
      const options = { version: 'v2', streamMode: 'values', configurable: { run_id, graph_id: 'shop' } };
      for await (const { event, name, data } of graph.streamEvents(QUESTION, options))
        if (waitsForRun && event === 'on_chain_stream' && name === 'LangGraph') response.write(sse(data.chunk));
      response.end();
    }
  }
  void work();
  void work();

  return serve((_, response) => {
    const id = randomUUID();
    response.writeHead(200, { 'content-type': 'text/event-stream', 'content-location': `/runs/${id}` }).flushHeaders();
    if (!waitsForRun) response.end();
    queue.emit('job', id, response);
  });
}

test('six users on two workers each wait for their turn, and for the whole state', async () => {
  const target = await serveFromQueue();
  const replies = await Promise.all(Array.from({ length: 6 }, () => ask(target)));
  const waits = replies.map((reply) => Math.round(reply.timeOf(FIRST_WORD))).sort((a, b) => a - b);
  const reported = await requests(6);

  expect(waits).toEqual([600, 600, 1200, 1200, 1800, 1800]);
  expect(reported.map(({ answer_ms }) => answer_ms)).toEqual(waits);
  expect(reported.at(-1)).toMatchObject({ name: 'request shop', measured_at: 'socket', visible_ms: 1800 });
  expect(reported.at(-1).wait).toEqual({ app: 1200, provider: 400, delivery: 200 });
});

test('a user who leaves while queued has no mark', async () => {
  const target = await serveFromQueue();
  await Promise.all([ask(target), ask(target), sleep(10).then(() => ask(target, { leave: sleep(100) }))]);
  await sleep(1000);

  const last = (await requests(3)).at(-1);
  expect(last).toMatchObject({ name: 'request shop', status: 'abandoned', measured_from: 'arrival' });
  expect(last.answer_ms).toBeUndefined();
});

test('a run that no response waits for is measured by itself', async () => {
  await ask(await serveFromQueue({ waitsForRun: false }));
  await sleep(1000);

  expect(await request()).toMatchObject({ name: 'request shop', measured_from: 'run', measured_at: 'handover' });
});
