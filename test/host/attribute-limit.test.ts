import { traceStream } from 'first-text';
import { expect, test } from 'vitest';
import { BLANKS_THEN_TEXT, drain, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';
import { useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

async function requestWith(attributes) {
  tracing.spans.length = 0;
  await drain(traceStream('chat', () => provider.model('m', BLANKS_THEN_TEXT).stream('Hi'), { attributes }));
  return tracing.one('request chat');
}

test("past a span's limit the application's attributes are dropped, and none of ours", async () => {
  const figures = Object.keys((await requestWith({})).attributes);
  const crowded = await requestWith(
    Object.fromEntries(Array.from({ length: 125 }, (_, index) => [`flag.${index}`, true])),
  );

  expect(Object.keys(crowded.attributes).filter((name) => !name.startsWith('flag.'))).toEqual(figures);
  expect(crowded.attributes).toMatchObject({ 'first_text.answer_ms': 120, 'flag.0': true });
  expect(crowded.droppedAttributesCount).toBe(figures.length + 125 - 128);
});

test("the application's attributes do not replace a figure", async () => {
  expect((await requestWith({ 'first_text.answer_ms': 1 })).attributes['first_text.answer_ms']).toBe(120);
});
