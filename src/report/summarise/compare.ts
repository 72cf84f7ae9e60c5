import { MARK } from '../../attributes.ts';
import { type BlameChange, blameChanges } from './blame.ts';
import { figure, type Total, totalOf } from './figures.ts';
import type { Measures } from './group.ts';
import { differenceOf, type Interval, percentileInterval, rateInterval } from './intervals.ts';
import { isFinished, isFrozen, PAGE_MARKS, type ReadMs, SERVER_MARKS } from './marks.ts';
import { sampleOf } from './percentiles.ts';
import type { RequestRecord } from './records.ts';
import { type Overall, overallOf } from './regression.ts';

export type Verdict = 'lower' | 'higher' | 'no_clear_difference' | 'too_few';

/** `difference` is `value` minus `baseline`; `low` and `high` are its 95% confidence interval. */
export interface Difference {
  baseline: number | null;
  value: number | null;
  difference: number | null;
  low: number | null;
  high: number | null;
  verdict: Verdict;
}

export interface Comparison {
  overall: Overall;
  blame: BlameChange[];
  visibleMs: PercentileDifferences;
  stallMs: PercentileDifferences;
  freezeRate: Difference;
  answerMs: PercentileDifferences;
  usefulMs: PercentileDifferences;
  totalMs: PercentileDifferences;
  pageReceivedMs: PercentileDifferences;
  errorRate: Difference;
  noTextRate: Difference;
  neverUsefulRate: Difference;
}

type PercentileDifferences = Record<'p50' | 'p95', Difference>;
type Requests = readonly RequestRecord[];
type Test = (request: RequestRecord) => boolean;

/** Below this, "no clear difference" in a rate would say little: 0 of 29 allows a true rate of 12%. */
const MIN_FOR_RATE = 30;

export interface Side {
  requests: Requests;
  measures: Measures;
}

export function compare(
  { requests, measures }: Side,
  { requests: baseline, measures: baselineMeasures }: Side,
): Comparison {
  function percentiles(read: ReadMs): PercentileDifferences {
    const [ours, theirs] = [sampleOf(requests, read), sampleOf(baseline, read)];
    const at = (percent: number) => judge(percentileInterval(ours, percent), percentileInterval(theirs, percent), true);
    return { p50: at(50), p95: at(95) };
  }

  function rate(isHit: Test, counts: Test = () => true): Difference {
    const read = (request: RequestRecord) => (counts(request) ? Number(isHit(request)) : undefined);
    const [ours, theirs] = [totalOf(requests, read), totalOf(baseline, read)];
    const intervalOf = ({ sum, count }: Total) => rateInterval(sum ?? 0, count);
    return judge(intervalOf(ours), intervalOf(theirs), Math.min(ours.count, theirs.count) >= MIN_FOR_RATE);
  }

  const differences = {
    visibleMs: percentiles(SERVER_MARKS.visibleMs),
    stallMs: percentiles(SERVER_MARKS.stallMs),
    answerMs: percentiles(SERVER_MARKS.answerMs),
    usefulMs: percentiles(SERVER_MARKS.usefulMs),
    totalMs: percentiles(SERVER_MARKS.totalMs),
    pageReceivedMs: percentiles(PAGE_MARKS.receivedMs),
    errorRate: rate((request) => request.outcome === 'error'),
    noTextRate: rate((request) => request.outcome === 'completed_without_answer_text'),
    neverUsefulRate: rate(isNeverUseful, wasCheckedToTheEnd),
    freezeRate: rate(isFrozen, (request) => SERVER_MARKS.stallMs(request) !== undefined),
  };
  return {
    overall: overallOf(differences, measures, baselineMeasures),
    blame: blameChanges(measures.blame, baselineMeasures.blame),
    ...differences,
  };
}

export function wasCheckedToTheEnd(request: RequestRecord): boolean {
  return request.usefulChecked && isFinished(request);
}

export function isNeverUseful(request: RequestRecord): boolean {
  return wasCheckedToTheEnd(request) && figure(request, MARK.useful.attribute) === undefined;
}

function judge(ours: Interval | null, theirs: Interval | null, isEnough: boolean): Difference {
  const { value = null, low = null, high = null } = ours && theirs ? differenceOf(ours, theirs) : {};
  const verdict = verdictOf(low, high, isEnough);
  return { baseline: theirs?.value ?? null, value: ours?.value ?? null, difference: value, low, high, verdict };
}

function verdictOf(low: number | null, high: number | null, isEnough: boolean): Verdict {
  if (low === null || high === null) return 'too_few';
  if (low > 0) return 'higher';
  if (high < 0) return 'lower';
  return isEnough ? 'no_clear_difference' : 'too_few';
}
