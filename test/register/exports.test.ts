import { expect, onTestFinished, test, vi } from 'vitest';
import { startScriptedServer } from '../../examples/scripted/server.ts';
import { GEN_AI_USAGE, METRIC } from '../../src/attributes.ts';
import { isModelCall } from '../../src/report/span.ts';
import { startReceiver } from '../installs/receiver.ts';
import { newProject, REGISTER, statusesIn } from './project.ts';

const project = newProject();
const QUIET = { code: 0, signal: null, stdout: '', stderr: '' };

async function exportWith(env) {
  const receiver = await startReceiver();
  const result = await project.node([...REGISTER, 'own-telemetry.mjs', 'a private prompt'], {
    ...receiver.env,
    ...env,
  });
  return { ...receiver, result };
}

test('a request of 3,000 calls arrives whole', async () => {
  const receiver = await startReceiver();
  expect(await project.node([...REGISTER, 'many-calls.mjs', '3000'], receiver.env)).toEqual(QUIET);
  expect(statusesIn(receiver)).toHaveLength(1);
  expect(receiver.spans().filter(isModelCall)).toHaveLength(3000);
});

test('a request of 50,000 calls keeps its own span, though a back end that never replies has filled the queue', async () => {
  const receiver = await startReceiver({ hangs: true });
  const env = { ...receiver.env, OTEL_EXPORTER_OTLP_TIMEOUT: '600000' };
  expect(await project.node([...REGISTER, 'many-calls.mjs', '50000'], env)).toEqual(QUIET);
  await vi.waitFor(() => expect(statusesIn(receiver)).toHaveLength(1), { timeout: 10_000, interval: 500 });
  expect(receiver.spans().length).toBeLessThanOrEqual(8192 + 1);
}, 180_000);

test('memory stays bounded while the back end is down', async () => {
  const receiver = await startReceiver();
  receiver.close();
  const { stdout } = await project.node([...REGISTER, 'flood.mjs'], receiver.env);
  const [first, second] = stdout.trim().split('\n').map(Number);
  // Keeping the second round would take over 200 MB.
  expect(second - first).toBeLessThan(100e6);
}, 120_000);

test("the application's own spans and metrics are exported whole, and its command line is not", async () => {
  const { bodies, result } = await exportWith({
    OTEL_SERVICE_NAME: 'shop',
    OTEL_EXPORTER_OTLP_METRICS_PROTOCOL: 'http/json',
    OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: '1',
  });
  const [{ resource, scopeSpans }] = JSON.parse(bodies['/v1/traces'][0]).resourceSpans;
  const metrics = JSON.parse(bodies['/v1/metrics'].at(-1)).resourceMetrics[0].scopeMetrics.flatMap(
    (scope) => scope.metrics,
  );
  const pointOf = (name) => {
    const { sum, gauge } = metrics.find((metric) => metric.name === name);
    return (sum ?? gauge).dataPoints[0].asDouble;
  };
  const remote = { traceId: 'a'.repeat(32), traceState: 'k=v' };

  expect(result).toEqual(QUIET);
  expect(resource.attributes).toContainEqual({ key: 'service.name', value: { stringValue: 'shop' } });
  expect(scopeSpans.find(({ scope }) => scope.name === 'app').spans).toMatchObject([
    { ...remote, parentSpanId: 'b'.repeat(16), links: [remote], events: [{ name: 'paid' }], droppedAttributesCount: 1 },
  ]);
  expect(['orders', 'queue', 'pool', METRIC.requests].map(pointOf)).toEqual([2, 5, 7, 2]);
  expect(metrics.find(({ name }) => name === METRIC.answer).histogram.dataPoints[0].explicitBounds).toContain(0.65);
  expect(JSON.stringify(bodies)).not.toMatch(/private prompt|own-telemetry/);
});

test.each([
  [{ OTEL_SDK_DISABLED: 'true' }, []],
  [{ OTEL_TRACES_EXPORTER: 'none' }, ['/v1/metrics']],
  [{ OTEL_TRACES_SAMPLER: 'always_off' }, ['/v1/metrics']],
  [{ OTEL_METRICS_EXPORTER: 'none' }, ['/v1/traces']],
])('with %o it exports to %j', async (env, paths) => {
  const { bodies, result } = await exportWith(env);
  expect(result).toEqual(QUIET);
  expect(Object.keys(bodies)).toEqual(paths);
});

test('the protocol and the exporters follow their variables', async () => {
  const zipkin = await startReceiver();
  const { bodies, result } = await exportWith({
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    OTEL_TRACES_EXPORTER: 'otlp,console,zipkin',
    OTEL_EXPORTER_ZIPKIN_ENDPOINT: zipkin.env.OTEL_EXPORTER_OTLP_ENDPOINT,
  });
  expect(bodies['/v1/traces'].join('')).toMatch(/^\n.*checkout/s);
  expect(result.stdout).toContain("name: 'checkout'");
  expect(zipkin.bodies['/'].join('')).toContain('"name":"checkout"');
});

test.each([
  [false, 'sent'],
  [true, 'rejected'],
])('forceFlush settles before a freeze (back end hangs: %s)', async (hangs, outcome) => {
  const receiver = await startReceiver({ hangs });
  const script = `await (await import('./ask.mjs')).ask();
    const provider = (await import('@opentelemetry/api')).trace.getTracerProvider().getDelegate();
    console.log(await provider.forceFlush().then(() => 'sent', () => 'rejected'));
    process.kill(process.pid, 'SIGKILL');`;
  const env = { ...receiver.env, OTEL_BSP_SCHEDULE_DELAY: '600000' };
  const result = await project.node([...REGISTER, '--input-type=module', '--eval', script], env);
  expect(result).toMatchObject({ signal: 'SIGKILL', stdout: `${outcome}\n` });
  expect(statusesIn(receiver)).toEqual(['completed']);
});

test("the span that Anthropic's SDK makes is kept, without the tokens that ours has counted", async () => {
  const provider = await startScriptedServer(() => [{ text: 'Hi' }, { usage: { input: 100, output: 5 } }]);
  onTestFinished(provider.close);
  const receiver = await startReceiver();
  project.link('@langchain/anthropic');

  expect(await project.node([...REGISTER, 'anthropic.mjs', provider.url], receiver.env)).toEqual(QUIET);
  expect(receiver.spans().map(({ name }) => name)).toContain('anthropic.messages.create');
  expect(receiver.spans().flatMap(({ attributes }) => attributes.get(GEN_AI_USAGE.input) ?? [])).toEqual([100]);
});
