import { expect, test } from 'vitest';
import { ANSWER, HTTP_ROUTE, MEASURED_AT, MEASURED_FROM } from '../../src/attributes.ts';
import { groupOf, reportOn, runOn, times } from './run.ts';
import { request } from './traffic.ts';

const AT_SOCKET = { [MEASURED_FROM]: 'arrival', [MEASURED_AT]: 'socket' };
const served = (attributes = {}) => request({ answer: 900, attributes: { ...AT_SOCKET, ...attributes } });

test('a report says where it was measured, and older spans were measured at the hand-over', async () => {
  expect(await runOn([served()], 'report')).toMatchObject({
    stdout: expect.stringContaining('measured from arrival to the socket'),
    stderr: '',
  });
  expect((await groupOf([request({ answer: 5 })])).measured).toEqual([{ from: null, at: 'handover', requests: 1 }]);
});

test('waits to the socket and to the hand-over are not pooled or compared unannounced', async () => {
  const spans = [served({ arm: 'new' }), served({ arm: 'new' }), request({ answer: 300, attributes: { arm: 'old' } })];

  expect((await runOn(spans, 'report')).stdout).toContain('to the socket (2) and at the hand-over (1)');
  expect((await reportOn(spans)).warnings).toEqual([expect.stringContaining(`--by ${MEASURED_AT}`)]);
  expect(await reportOn(spans, '--by', MEASURED_AT)).toMatchObject({
    warnings: [],
    groups: [{ key: 'handover' }, { key: 'socket' }],
  });
  expect((await reportOn(spans, '--by', 'arm', '--baseline', 'old')).warnings).toEqual([
    expect.stringContaining('cover different stretches'),
  ]);
});

test('routes have a row each, and a group each on request', async () => {
  const spans = ['/chat/:id', '/chat/:id', '/title'].map((route) => served({ [HTTP_ROUTE]: route }));

  expect((await runOn(spans, 'report')).stdout).toMatch(/\/chat\/:id +2 +900 ms.*\n +\/title +1 /);
  for (const by of ['route', HTTP_ROUTE])
    expect((await reportOn(spans, '--by', by)).groups.map(({ key }) => key)).toEqual(['/chat/:id', '/title']);
});

test('a mark that could not be observed is no missed objective', async () => {
  const unseen = [request(), request({ status: 'abandoned', attributes: { [ANSWER.selectedBy]: 'output' } })];

  expect(await groupOf([...unseen, request({ answer: 100 })], '--slo', '100%:200ms')).toMatchObject({
    unobserved: 2,
    objectives: [{ met: true, leftOut: 2 }],
  });
  expect((await runOn(unseen, 'report', '--slo', '100%:200ms')).code).toBe(2);
});

test('a total outage misses the objective, however quickly it fails', async () => {
  const spans = times(80, () => request({ status: 'error', duration: 5, attributes: AT_SOCKET }));

  expect((await runOn(spans, 'report', '--slo', '50%:800ms')).code).toBe(1);
});
