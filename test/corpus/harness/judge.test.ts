import { expect, test } from 'vitest';
import { expectedOf, judge } from './judge.ts';

const TRUTH = { text: 'Yes it is', shownAt: 200, model: 'writer' };
const ANSWERED = expectedOf(TRUTH, 200);
const FAILED = expectedOf({ ...TRUTH, model: undefined, status: 'error' }, 200);

test.each([
  ['a mark within a millisecond', 'right', [{ ...ANSWERED, answerMs: 200.9 }], ANSWERED],
  ['an apology with no mark', 'right', [{ status: 'error' }], FAILED],
  ['a late mark labelled guess', 'guess', [{ ...ANSWERED, answerMs: 202, selectedBy: 'guess' }], ANSWERED],
  ['a late mark', 'wrong', [{ ...ANSWERED, answerMs: 202 }], ANSWERED],
  ['a missing mark', 'wrong', [{ ...ANSWERED, answerMs: undefined }], ANSWERED],
  ['a mark on an apology', 'wrong', [{ status: 'error', answerMs: 200 }], FAILED],
  ['another model', 'wrong', [{ ...ANSWERED, model: 'titler' }], ANSWERED],
  ['another status', 'wrong', [{ ...ANSWERED, status: 'abandoned' }], ANSWERED],
  ['no request', 'wrong', [], ANSWERED],
  ['an extra request', 'wrong', [ANSWERED, ANSWERED], ANSWERED],
])('%s is judged %s', (_name, verdict, reported, expected) => {
  expect(judge(reported, [expected])).toBe(verdict);
});
