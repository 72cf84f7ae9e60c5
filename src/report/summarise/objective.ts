import { MARK } from '../../attributes.ts';
import { isNeverUseful } from './compare.ts';
import { figure } from './figures.ts';
import { isGuess, isUnobserved, outputSpeedOf, SERVER_MARKS } from './marks.ts';
import { type RequestRecord, TOTAL_MS } from './records.ts';

export interface Objective {
  mark: 'answer' | 'visible' | 'useful' | 'total' | 'stall' | 'speed';
  percent: number;
  /** Null for `speed`, which has `minPerSecond`. */
  limitMs: number | null;
  minPerSecond?: number;
}

const VERDICTS = ['inTime', 'late', 'errors', 'waitedInVain', 'neverUseful', 'leftOut'] as const;
type Verdict = (typeof VERDICTS)[number];

export interface ObjectiveResult extends Objective, Record<Verdict, number> {
  /** All but `leftOut`. */
  judged: number;
  /** Null with nothing to judge by. */
  met: boolean | null;
}

export function judgeObjective(objective: Objective, requests: readonly RequestRecord[]): ObjectiveResult {
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Record<Verdict, number>;
  for (const request of requests) counts[verdictOf(request, objective)]++;
  const judged = requests.length - counts.leftOut;
  // In whole numbers, so that 999 of 1,000 meets 99.9%.
  const met = judged ? counts.inTime * 1e6 >= Math.round(objective.percent * 1e4) * judged : null;
  return { ...objective, met, judged, ...counts };
}

function verdictOf(request: RequestRecord, objective: Objective): Verdict {
  const { mark } = objective;
  const limitMs = objective.limitMs ?? Infinity;
  if (mark === 'useful' && !request.usefulChecked) return 'leftOut';
  if (request.outcome === 'error') return 'errors';
  if (mark === 'stall' || mark === 'speed') return flowVerdictOf(request, objective);
  const ranPastLimit = (figure(request, TOTAL_MS) ?? 0) > limitMs;
  const gaveUp = request.outcome === 'aborted' || request.outcome === 'abandoned';
  if (mark === 'total' && !gaveUp) return ranPastLimit ? 'late' : 'inTime';

  const markMs = mark === 'total' ? undefined : figure(request, MARK[mark].attribute);
  if (markMs !== undefined) {
    if (isGuess(request) && mark !== 'visible') return 'leftOut';
    return markMs > limitMs ? 'late' : 'inTime';
  }
  if (mark === 'useful' && isNeverUseful(request)) return 'neverUseful';
  if (mark !== 'total' && isUnobserved(request)) return 'leftOut';
  return ranPastLimit ? 'waitedInVain' : 'leftOut';
}

/** An answer in one piece has neither a stall nor a speed. */
function flowVerdictOf(request: RequestRecord, { limitMs, minPerSecond = 0 }: Objective): Verdict {
  const value = limitMs === null ? outputSpeedOf(request) : SERVER_MARKS.stallMs(request);
  if (value === undefined) return 'leftOut';
  return value >= minPerSecond && value <= (limitMs ?? Infinity) ? 'inTime' : 'late';
}
