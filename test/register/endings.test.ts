import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { METRIC } from '../../src/attributes.ts';
import { startReceiver } from '../installs/receiver.ts';
import { newProject, REGISTER, statusesIn } from './project.ts';

const project = newProject();
/** With this, only a flush can export in time. */
const NO_TIMERS = { OTEL_BSP_SCHEDULE_DELAY: '600000', OTEL_METRIC_EXPORT_INTERVAL: '600000' };

async function end(args, env, signal) {
  const { child, printed, ended } = project.start(args, env);
  if (signal) await printed.then(() => child.kill(signal));
  return ended;
}

test.each([
  ['running out of work', undefined, { code: 0, stdout: 'beforeExit\nexit 0\n' }],
  ['process.exit()', undefined, { code: 3 }],
  ['an uncaught exception', undefined, { code: 1 }],
  ['an unhandled rejection', undefined, { code: 1 }],
  ['a signal to itself', undefined, { signal: 'SIGTERM', stdout: '' }],
  ['a signal', 'SIGINT', { signal: 'SIGINT' }],
  ['a signal', 'SIGTERM', { signal: 'SIGTERM' }],
  ['a signal', 'SIGHUP', { signal: 'SIGHUP' }],
  ['a handler that exits', 'SIGTERM', { code: 7 }],
  ['a handler that raises the signal again if it is the only one', 'SIGTERM', { signal: 'SIGTERM' }],
])('after %s (%s) every request arrives, and the process ends as without us', async (ending, signal, expected) => {
  const receiver = await startReceiver();
  const env = { ...receiver.env, ...NO_TIMERS };

  const off = await end(['endings.mjs', ending], env, signal);
  const on = await end([...REGISTER, 'endings.mjs', ending], env, signal);

  expect(off).toMatchObject(expected);
  expect(on).toEqual(off);
  expect(statusesIn(receiver).sort()).toEqual(['abandoned', 'completed', 'completed', 'completed']);
  expect(receiver.bodies['/v1/metrics'].at(-1)).toContain(METRIC.requests);
});

test('an application that handles the signal can still complete its open request', async () => {
  const receiver = await startReceiver();
  expect(await end([...REGISTER, 'graceful.mjs'], receiver.env, 'SIGTERM')).toMatchObject({ code: 0, stderr: '' });
  expect(statusesIn(receiver)).toEqual(['completed']);
});

test('a signal that the application only emits reaches its listeners once, and ends nothing', async () => {
  const receiver = await startReceiver();
  const result = await project.node([...REGISTER, 'emits-signal.mjs'], receiver.env);
  expect(result).toMatchObject({ code: 0, stdout: 'closing\nclosed\n', stderr: '' });
});

test.each(['out of work', 'exiting', 'terminated', 'ended by the exit of the process'])(
  'the requests of workers that are %s arrive',
  async (ending) => {
    const receiver = await startReceiver();
    const result = await project.node([...REGISTER, 'workers.mjs', ending], { ...receiver.env, ...NO_TIMERS });
    expect(result).toMatchObject({ code: 0, stderr: '' });
    expect(statusesIn(receiver)).toEqual(Array(6).fill('completed'));
  },
);

test('a worker that runs out of work sends its open request, and has one beforeExit', async () => {
  const receiver = await startReceiver();
  const result = await project.node([...REGISTER, 'open-in-worker.mjs'], receiver.env);
  expect(result).toMatchObject({ code: 0, stdout: 'beforeExit\n' });
  expect(statusesIn(receiver)).toEqual(['abandoned']);
});

test('a finished request is soon on its way, even from a thread that is blocked', async () => {
  const receiver = await startReceiver();
  // The flush lets the export thread finish loading before the request that is timed.
  const script = `const { ask } = await import('./ask.mjs'); await ask();
    await (await import('@opentelemetry/api')).trace.getTracerProvider().getDelegate().forceFlush();
    process.argv = ['', '', '0', '60000']; await import('./busy.mjs');`;
  const { printed } = project.start([...REGISTER, '--input-type=module', '--eval', script], receiver.env);
  await printed;

  // 250 ms, and a margin for a busy machine. The SDK's own delay is 5 s.
  await vi.waitFor(() => expect(statusesIn(receiver)).toHaveLength(2), { timeout: 1000, interval: 10 });
});

test('with nothing left to send, a signal ends busy code at once, and no metric is lost', async () => {
  const receiver = await startReceiver();
  const result = await end([...REGISTER, 'busy.mjs', '4000', '10000'], receiver.env, 'SIGINT');
  expect(result).toMatchObject({ signal: 'SIGINT', stdout: 'ready\n' });
  expect(statusesIn(receiver)).toEqual(['completed']);
  expect(receiver.bodies['/v1/metrics'].at(-1)).toContain(METRIC.requests);
});

test('a signal during busy code straight after a request is not forgotten', async () => {
  const receiver = await startReceiver();
  expect(await end([...REGISTER, 'busy.mjs', '0', '2000'], receiver.env, 'SIGINT')).toMatchObject({ signal: 'SIGINT' });
  expect(statusesIn(receiver)).toEqual(['completed']);
});

test.each([
  ['never replies', 'SIGINT'],
  ['never replies', 'exit'],
  ['is down', 'exit'],
])('where the back end %s, %s takes about a second, in which the application does no work', async (fault, ending) => {
  const receiver = await startReceiver({ hangs: true });
  if (fault === 'is down') receiver.close();
  const { child, printed, ended } = project.start([...REGISTER, 'ticking.mjs', ending], receiver.env);
  await printed;
  if (ending === 'SIGINT') await sleep(100).then(() => child.kill(ending));
  const askedAt = Date.now();

  const { code, signal, stdout, stderr } = await ended;

  expect({ ending: signal ?? code, stderr }).toEqual({ ending: ending === 'exit' ? 0 : ending, stderr: '' });
  // 1 s, and a margin for a busy machine. The exporter's own timeout is 10 s.
  expect(Date.now() - askedAt).toBeLessThan(2500);
  expect(Number(stdout.trim().split('\n').at(-1)) - askedAt).toBeLessThan(500);
});
