import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { REQUEST } from '../../src/attributes.ts';
import { parsed, reportOn, run, runOn, tempFile } from './run.ts';
import { call, request, span } from './traffic.ts';

const dropped = (count) => expect.stringMatching(new RegExp(`dropped attributes .*: ${count}\\.$`));

test('spans that lost attributes are counted once each, in the chosen service and window', async () => {
  const full = request({ dropped: 5 });
  const spans = [full, full, call(full, { dropped: 1 }), request({ dropped: 0 })];
  const unselected = [request({ dropped: 1, service: 'other' }), request({ dropped: 1, epochMs: 1000 })];

  const report = await reportOn([...spans, ...unselected], '--service', 'shop', '--since', '2020-01-01T00:00:00Z');

  expect(report.warnings).toEqual([dropped(2)]);
});

test('a request that lost the attribute that marks it as one is still warned of', async () => {
  expect((await reportOn([span({ name: 'request chat', dropped: 30 })])).warnings).toContainEqual(dropped(1));
});

test("a download from Jaeger's UI has the count as a tag", async () => {
  const tags = [
    { key: REQUEST, value: true },
    { key: 'otel.dropped_attributes_count', value: 4 },
  ];
  const [traceID, spanID] = ['a'.repeat(32), 'b'.repeat(16)];
  const spans = [{ traceID, spanID, startTime: 1, duration: 1, tags, process: { serviceName: 'shop' } }];

  const report = parsed(await run(['report', '--json'], { input: JSON.stringify({ data: [{ spans }] }) }));

  expect(report.warnings).toEqual([dropped(1)]);
});

test.each([
  [[request({ dropped: 5 })], /dropped attributes .*: 1\./],
  [[request(), call(request())], /Model calls left out .*: 1\./],
  [[call(request())], /Model calls left out .*: 1\./],
])('a loss is told on the terminal and on the page: %#', async (spans, warning) => {
  const page = tempFile('report.html');

  const { stderr } = await runOn(spans, 'report', '--html', page);

  expect(stderr).toMatch(warning);
  expect(readFileSync(page, 'utf8')).toMatch(warning);
});
