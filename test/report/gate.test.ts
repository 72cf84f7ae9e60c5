import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { FLOW, MARK, MEASURED_AT } from '../../src/attributes.ts';
import { expectRefusal, groupOf, runOn, times } from './run.ts';
import { request } from './traffic.ts';

const arm = (name, size, make) =>
  times(size, (index) => {
    const fields = make(index);
    return request({ ...fields, attributes: { arm: name, ...fields.attributes } });
  });
const GATE = ['--by', 'arm', '--baseline', 'old', '--fail-if-worse'];

test.each([
  ['a slower wait', 1, 80, (index) => ({ answer: 900 + index / 10 })],
  ['a slower tail', 1, 80, (index) => ({ answer: index % 4 ? 500 + index / 10 : 3000 })],
  ['a total outage', 1, 80, () => ({ status: 'error', duration: 5 })],
  ['quicker answers and more errors', 1, 80, (index) => (index % 2 ? { answer: 100 } : { status: 'error' })],
  ['a sure difference that nobody would feel', 0, 80, (index) => ({ answer: 510 + index / 10 })],
  ['a quicker wait', 0, 80, (index) => ({ answer: 200 + index / 10 })],
  ['too few requests', 2, 3, () => ({ answer: 900 })],
  ['a wait that was measured elsewhere', 2, 80, () => ({ answer: 900, attributes: { [MEASURED_AT]: 'socket' } })],
])('--fail-if-worse on %s exits with %i', async (_name, code, size, make) => {
  const spans = [...arm('old', 80, (index) => ({ answer: 500 + index / 10 })), ...arm('new', size, make)];

  expect((await runOn(spans, 'report', ...GATE)).code).toBe(code);
  expect((await runOn(spans, 'report', ...GATE.slice(0, -1))).code).toBe(0);
});

test('--fail-if-worse needs a baseline', async () => {
  expectRefusal(await runOn([], 'report', '--fail-if-worse'), /needs --by and --baseline/);
});

test.each([
  ['visible:95%:100ms', { [MARK.visible.attribute]: 25 }, 0],
  ['visible:95%:100ms', { [MARK.visible.attribute]: 101 }, 1],
  ['stall:95%:1s', { [FLOW.stallMs]: 345 }, 0],
  ['stall:95%:1s', { [FLOW.stallMs]: 3000 }, 1],
  ['stall:95%:1s', {}, 2],
  ['speed:95%:20/s', { [FLOW.outputTokensPerSecond]: 20 }, 0],
  ['speed:95%:20/s', { [FLOW.outputTokensPerSecond]: 19 }, 1],
  ['speed:95%:20ms', { [FLOW.outputTokensPerSecond]: 20 }, 2],
])('--slo %s on %j exits with %i', async (objective, attributes, code) => {
  expect((await runOn([request({ answer: 900, attributes })], 'report', '--slo', objective)).code).toBe(code);
});

test('a slow request that never gave text is among the slowest', async () => {
  const spans = [...times(6, () => request({ answer: 500 })), request({ status: 'abandoned', duration: 30_000 })];

  expect((await groupOf(spans)).slowest[0]).toMatchObject({ status: 'abandoned', answerMs: null, totalMs: 30_000 });
});

test('wide characters keep the columns straight', async () => {
  const spans = ['客服助手', 'shop', '🛒'].map((service) => request({ service, answer: 500 }));
  const table = /Side by side.*\n.*\n((?:.+\n){3})/.exec((await runOn(spans, 'report')).stdout)[1];

  expect(
    new Set(
      table
        .trimEnd()
        .split('\n')
        .map((row) => stringWidth(row)),
    ).size,
  ).toBe(1);
});
