import { expect, test } from 'vitest';
import { parsed, run } from './run.ts';

// Span files that a release wrote. They are never regenerated: every later release must read them.
test("0.1.0's span file opens whole", async () => {
  const { groups } = parsed(await run(['report', 'test/report/stored/0.1.0.jsonl', '--json']));

  expect(groups).toMatchObject([
    {
      requests: 3,
      statuses: { completed: 1, error: 1, completed_without_answer_text: 1 },
      answerMs: { count: 2, p50: 123.551, p99: 517.463 },
      measured: [{ from: null, at: 'handover' }],
      visibleMs: { count: 2 },
      stallMs: { count: 0, p50: null },
      outputTokensPerSecond: { count: 0, p50: null },
      blame: [],
      cache: { hitRate: null },
    },
  ]);
});
