import { fork } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { startScriptedServer } from '../../examples/scripted/server.ts';
import { readChatEvents } from '../../src/events/index.ts';

const url = (path) => new URL(path, import.meta.url).href;

export const LOOPBACK_ONLY = ['--import', 'tsx', '--import', url('../support/loopback-only.ts')];
export const USAGE = { input: 12, output: 3 };

/** A provider for this test. The model `wait-300-900` is blank at once, has text at 300 ms and ends 900 ms later. */
export async function startProvider() {
  const provider = await startScriptedServer(({ model }) => [
    { text: '' },
    { wait: Number(model.split('-')[1]) },
    { text: 'Hello' },
    { wait: Number(model.split('-')[2] ?? 0) },
    { text: ' there.' },
    { usage: USAGE },
  ]);
  onTestFinished(provider.close);
  return provider;
}

/** Runs one of apps/ for this test, in a process of its own under `first-text/register`, exporting to the stack. */
export async function startApp(name, stack, upstream, env = {}) {
  // A Compose stack outlives the run, so the service's name is new each time.
  const service = `${name}-${crypto.randomUUID().slice(0, 8)}`;
  const child = fork(`${import.meta.dirname}/apps/${name}.ts`, {
    execArgv: ['--expose-gc', ...LOOPBACK_ONLY, '--import', url('../../dist/register.js')],
    env: {
      UPSTREAM_URL: upstream.url,
      OTEL_SERVICE_NAME: service,
      OTEL_EXPORTER_OTLP_ENDPOINT: stack.otlpUrl,
      OTEL_BSP_SCHEDULE_DELAY: '200',
      OTEL_METRIC_EXPORT_INTERVAL: '500',
      OTEL_METRIC_EXPORT_TIMEOUT: '500',
      ...env,
    },
  });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  const [port] = await Promise.race([
    once(child, 'message'),
    exited.then(([code]) => Promise.reject(new Error(`${name} exited with ${code}`))),
  ]);
  const address = `http://127.0.0.1:${port}`;

  return {
    service,
    url: address,
    heapBytes: async () => Number(await (await fetch(`${address}/heap`)).text()),
    /** Resolves to the request's ids, its text, and how long its first text took to get here. */
    async chat(model) {
      const startedAt = performance.now();
      const reply = { text: '' };
      for await (const event of readChatEvents(await fetch(`${address}/${model}`))) {
        if (event.type === 'start') Object.assign(reply, { requestId: event.requestId, traceId: event.traceId });
        if (event.type !== 'text') continue;
        reply.firstTextMs ??= performance.now() - startedAt;
        reply.text += event.text;
      }
      return reply;
    },
  };
}
