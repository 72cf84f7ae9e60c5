import { areAlike } from './basis.ts';
import type { Comparison, Difference } from './compare.ts';
import type { Measures } from './group.ts';

/** `unknown`: too few requests, or waits that were not measured alike. */
export type Overall = 'worse' | 'better' | 'no_clear_difference' | 'unknown';

/** With enough requests any difference is significant. One that is under either of these fails no build. */
const MIN_CHANGE_MS = 25;
const MIN_CHANGE_SHARE = 0.05;

/** The verdict on a group's wait and errors together. Anything worse outweighs anything better. */
export function overallOf(
  { answerMs, errorRate, noTextRate }: Pick<Comparison, 'answerMs' | 'errorRate' | 'noTextRate'>,
  ours: Measures,
  theirs: Measures,
): Overall {
  const [[basis], [baselineBasis]] = [ours.measured, theirs.measured];
  const isComparable = basis && baselineBasis && areAlike(basis, baselineBasis);
  const waits = isComparable ? [answerMs.p50, answerMs.p95].filter(isLargeEnough) : [];
  const verdicts = [...waits, errorRate, noTextRate].map(({ verdict }) => verdict);
  if (verdicts.includes('higher')) return 'worse';
  if (verdicts.includes('lower')) return 'better';
  return isComparable && answerMs.p50.verdict !== 'too_few' ? 'no_clear_difference' : 'unknown';
}

function isLargeEnough({ difference, baseline }: Difference): boolean {
  return Math.abs(difference ?? 0) >= Math.max(MIN_CHANGE_MS, (baseline ?? 0) * MIN_CHANGE_SHARE);
}
