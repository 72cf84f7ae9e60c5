import { describe, expect, test } from 'vitest';
import { useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';
import { expectedOf, isGuess, judge, reportedBy } from './harness/judge.ts';
import { WAYS } from './harness/ways.ts';
import type { Models, Shape } from './shape.ts';

// The rule that picks the answer may be tuned on `fitted`. `held-out` was written after it, and so is scored apart.
const SETS = Object.entries({
  fitted: import.meta.glob('./fitted/*.ts', { eager: true, import: 'default' }),
  'held-out': import.meta.glob('./held-out/*.ts', { eager: true, import: 'default' }),
})
  .map(([set, files]) => ({ set, shapes: Object.values(files).flat() as Shape[] }))
  .filter(({ shapes }) => shapes.length > 0);

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const models: Models = {
  model: provider.model,
  modelWith: (fields, name, ...replies) => provider.adapter('openai', name, replies, fields),
};

const letBackgroundWorkEnd = () => sleep(10_000);

for (const { set, shapes } of SETS) {
  for (const { way, run, dueAt } of WAYS) {
    describe(`${set}, ${way}`, () => {
      const score = { right: 0, guess: 0, wrong: 0, rightButLabelledGuess: 0 };

      for (const shape of shapes) {
        test(shape.name, async () => {
          const app = await shape.build(models);
          tracing.spans.length = 0;
          const screen = await run(app, shape.format);
          await letBackgroundWorkEnd();

          const truths = [shape.truth].flat();
          const receivedAt = truths.map(({ text }) => screen.timeOf(text));
          expect(receivedAt, `The shape is broken. It showed "${screen.text}"`).toEqual(truths.map(dueAt));

          const expected = truths.map((truth, index) => expectedOf(truth, receivedAt[index]));
          const reported = reportedBy(tracing.requests());
          const verdict = judge(reported, expected);
          score[verdict]++;
          if (verdict === 'right' && reported.some(isGuess)) score.rightButLabelledGuess++;
          expect(verdict, JSON.stringify({ expected, reported })).not.toBe('wrong');
        });
      }

      test('at least 95% are right', () => {
        console.log(`${set}, ${way}: of ${shapes.length} shapes, ${JSON.stringify(score)}`);
        expect(score.right / shapes.length).toBeGreaterThanOrEqual(0.95);
      });
    });
  }
}
