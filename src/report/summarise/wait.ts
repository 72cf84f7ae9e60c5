import { GEN_AI_USAGE, MARK, type Phase, WAIT } from '../../attributes.ts';
import { figure, totalOf } from './figures.ts';
import { SERVER_MARKS } from './marks.ts';
import { answerCallOf, type RequestRecord } from './records.ts';

/** The spans' phases, and the part of `provider` and `blank` that holds reasoning which was billed but not streamed. */
export type ShownPhase = Phase | 'hidden_reasoning';
export type Phases = Partial<Record<ShownPhase, number>>;

/** Means, because they add up and percentiles do not. */
export interface Cohort {
  requests: number;
  answerMs: number | null;
  phasesMs: Phases;
}

export interface Wait {
  /** The middle half of the requests, by answer mark. */
  typical: Cohort;
  /** The slowest tenth. */
  slow: Cohort;
}
export type CohortName = keyof Wait;

type Read = (attribute: string) => number | undefined;

const SPAN_PHASES = Object.keys(WAIT) as Phase[];
export const PHASES: ShownPhase[] = SPAN_PHASES.flatMap((phase) =>
  phase === 'reasoning' ? [phase, 'hidden_reasoning'] : phase,
);

export function phasesFrom(ofRequest: Read, ofAnswerCall: Read): Phases {
  const phases: Phases = {};
  for (const phase of SPAN_PHASES) {
    const ms = ofRequest(WAIT[phase]);
    if (ms) phases[phase] = ms;
  }
  if (!ofAnswerCall(GEN_AI_USAGE.reasoning) || ofAnswerCall(MARK.reasoning.attribute) !== undefined) return phases;

  // Some providers open the stream and then think. Others think first, which cannot be told from their own delay.
  const { provider = 0, blank = 0, ...others } = phases;
  if (provider + blank === 0) return phases;
  return blank > provider && provider > 0
    ? { ...others, provider, hidden_reasoning: blank }
    : { ...others, hidden_reasoning: provider + blank };
}

export function phasesOf(request: RequestRecord): Phases {
  const call = answerCallOf(request);
  return phasesFrom(
    (name) => figure(request, name),
    (name) => call && figure(call, name),
  );
}

export function largestFirst(phases: Phases): [ShownPhase, number][] {
  return (Object.entries(phases) as [ShownPhase, number][]).sort((a, b) => b[1] - a[1]);
}

/** The requests whose wait is cut into phases, quickest first. */
export function byAnswerTime(requests: readonly RequestRecord[]): RequestRecord[] {
  const { answerMs } = SERVER_MARKS;
  const hasPhases = (request: RequestRecord) => SPAN_PHASES.some((phase) => figure(request, WAIT[phase]) !== undefined);
  return requests
    .filter((request) => answerMs(request) !== undefined && hasPhases(request))
    .sort((a, b) => (answerMs(a) ?? 0) - (answerMs(b) ?? 0));
}

/** The cohorts of the request at `rank`, among `size` that are ranked quickest first. */
export function cohortsAt(rank: number, size: number): CohortName[] {
  const quarter = Math.floor((size + 1) / 4);
  const cohorts: CohortName[] = rank >= quarter && rank < size - quarter ? ['typical'] : [];
  return rank >= size - Math.ceil(size / 10) ? [...cohorts, 'slow'] : cohorts;
}

export function waitOf(ranked: readonly RequestRecord[]): Wait | null {
  const cohort = (name: CohortName) =>
    cohortOf(ranked.filter((_, rank) => cohortsAt(rank, ranked.length).includes(name)));
  return ranked.length ? { typical: cohort('typical'), slow: cohort('slow') } : null;
}

function cohortOf(requests: readonly RequestRecord[]): Cohort {
  const sums: Phases = {};
  for (const request of requests) {
    const phases = phasesOf(request);
    for (const phase of Object.keys(phases) as ShownPhase[]) sums[phase] = (sums[phase] ?? 0) + (phases[phase] ?? 0);
  }
  const means = PHASES.flatMap((phase) => (sums[phase] ? [[phase, sums[phase] / requests.length]] : []));
  return {
    requests: requests.length,
    answerMs: totalOf(requests, SERVER_MARKS.answerMs).mean,
    phasesMs: Object.fromEntries(means),
  };
}
