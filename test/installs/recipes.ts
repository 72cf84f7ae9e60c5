import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { afterAll, expect, vi } from 'vitest';
import { startScriptedServer } from '../../examples/scripted/server.ts';
import { MARK, MEASURED_AT, MEASURED_FROM, REQUEST_ID, STATUS, WAIT } from '../../src/attributes.ts';
import { isRequest, numberOf, textOf } from '../../src/report/span.ts';
import { freePorts } from '../services/stack.ts';
import { CHECKOUT } from './package.ts';
import { listenForSpans } from './receiver.ts';

export const FIRST_WORD = 'Certainly,';
export const REPLY_MS = 1_200;
const ANSWERING = [
  ...[{ text: '' }, { wait: 300 }, { text: FIRST_WORD }],
  ...[{ wait: REPLY_MS - 300 }, { text: ' the Ridge jacket' }, { text: ' is waterproof, and warm enough for winter.' }],
];
/** A mark at the wrong end of the answer would be 900 ms out. */
const MARGIN_MS = 400;

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/** Writes each code block of the set-up page that begins with one of these file names. */
export function copyRecipes({ folder }, ...files) {
  const blocks = readFileSync(join(CHECKOUT, 'docs/setup.md'), 'utf8').split(/^```\w*\n/m);
  for (const file of files) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(
      join(folder, file),
      blocks.find((block) => block.startsWith(`// ${file}\n`)),
    );
  }
}

/** For one file: a provider, a receiver, and the servers that use them. */
export async function useBackEnds() {
  const provider = await startScriptedServer(({ model }) => (model === 'router' ? [{ text: 'product' }] : ANSWERING));
  const receiver = await listenForSpans();
  const stops = [provider.close, receiver.close];
  const measured = {};
  afterAll(async () => {
    for (const stop of stops.reverse()) await stop();
    console.table(measured);
  });
  const env = {
    ...receiver.env,
    PROVIDER_URL: provider.url,
    OPENAI_BASE_URL: `${provider.url}/v1`,
    OPENAI_API_KEY: 'scripted',
    OTEL_LOG_LEVEL: 'warn',
    NEXT_TELEMETRY_DISABLED: '1',
    LANGGRAPH_CLI_NO_ANALYTICS: '1',
    LANGSMITH_TRACING: 'false',
    LANGSMITH_ENDPOINT: provider.url,
  };
  const requests = () => receiver.spans().filter(isRequest);

  function requestWithId(id) {
    return eventually(() => {
      const found = requests().filter((span) => textOf(span, REQUEST_ID) === id);
      expect(found).toHaveLength(1);
      return found[0];
    });
  }

  return {
    env,
    spans: receiver.spans,
    requests,
    requestWithId,

    /** Runs Node with the arguments that `argsFor` gives for a port. Resolves to the server's URL once it listens. */
    async startServer({ folder, appEnv }, argsFor) {
      const { port } = await freePorts('port');
      // A group of its own, since some servers start further processes.
      const server = spawn('node', argsFor(port), {
        cwd: folder,
        env: { ...appEnv, ...env, PORT: port },
        stdio: ['ignore', 'ignore', 'inherit'],
        detached: true,
      });
      const exited = once(server, 'exit');
      stops.push(() => server.exitCode === null && process.kill(-server.pid, 'SIGKILL') && exited);
      await eventually(async () => {
        const probe = connect(Number(port), '127.0.0.1');
        await once(probe, 'connect');
        probe.destroy();
      });
      return `http://127.0.0.1:${port}`;
    },

    /** Expects the request with this id to give the wait that its client had. Resolves to its span. */
    async expectWait(id, clientMs) {
      const span = await requestWithId(id);
      const answerMs = numberOf(span, MARK.answer.attribute);
      const phases = Object.values(WAIT).reduce((sum, name) => sum + (numberOf(span, name) ?? 0), 0);
      measured[id] = { client: Math.round(clientMs), reported: Math.round(answerMs) };

      expect([STATUS, MEASURED_FROM, MEASURED_AT].map((name) => textOf(span, name))).toEqual([
        'completed',
        'arrival',
        'socket',
      ]);
      expect(Math.abs(answerMs - clientMs)).toBeLessThan(MARGIN_MS);
      expect(phases).toBeCloseTo(answerMs, 2);
      return span;
    },
  };
}

/** Reads all that `start` gives, and resolves to how long the first word took to come. */
export async function timeFirstWord(start) {
  const from = performance.now();
  let waited;
  for await (const chunk of await start()) {
    const text = chunk instanceof Uint8Array ? Buffer.from(chunk).toString() : JSON.stringify(chunk);
    if (text.includes(FIRST_WORD)) waited ??= performance.now() - from;
  }
  return waited;
}

export function postJson(url, id, body) {
  const headers = { 'content-type': 'application/json', 'x-request-id': id };
  return fetch(url, { method: 'POST', headers, body: JSON.stringify(body) }).then((response) => response.body);
}
