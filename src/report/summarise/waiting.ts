import { WAITED } from '../../attributes.ts';
import { groupByKey } from '../group-by-key.ts';
import type { StepKind } from '../step-name.ts';
import { figure } from './figures.ts';
import { answerCallOf, type CallRecord, type RequestRecord } from './records.ts';
import { type Cut, Replay } from './replay.ts';
import type { SpanTree } from './span-tree.ts';
import { type Step, stepsOf } from './steps.ts';
import { type Phases, phasesOf } from './wait.ts';

/** The stretches of a wait that no step accounts for. */
export const OUTSIDE = {
  before: 'before the first run',
  held: 'held after the model wrote it',
  reader: 'held by the reader',
  rest: 'outside any step',
} as const;

/** What a part of the wait is blamed on. One model may play several parts, which `node` and `isAnswer` tell apart. */
export interface Culprit {
  name: string;
  kind: StepKind | 'outside';
  node: string | null;
  isAnswer: boolean;
}

export interface Share extends Culprit {
  waitedMs: number;
  /** The gain if it took no time. */
  savingMs: number;
  steps: readonly Step[];
}

/** One request's wait for its first text, with all that blame and advice are drawn from. */
export interface Waiting {
  request: RequestRecord;
  answerMs: number;
  answerCall: CallRecord | undefined;
  phases: Phases;
  steps: readonly Step[];
  /** They add up to the wait. Absent for spans of 0.1.0, and where a span on the critical path was lost. */
  shares: Share[] | undefined;
  /** Absent with `shares`. */
  gainOf: ((cut: Cut) => number) | undefined;
}

/** Shares are rounded one by one, and a replay for less than this would tell nobody anything. */
const NEGLIGIBLE_MS = 1;

export function waitingOf(request: RequestRecord, answerMs: number, tree: SpanTree): Waiting {
  const steps = stepsOf(request, tree);
  const phases = phasesOf(request);
  const answerCall = answerCallOf(request);
  const waiting: Waiting = { request, answerMs, answerCall, phases, steps, shares: undefined, gainOf: undefined };
  const outsideMs = figure(request, WAITED.outside);
  const stepsMs = steps.reduce((sum, { waitedMs }) => sum + waitedMs, 0);
  if (outsideMs === undefined || Math.abs(answerMs - stepsMs - outsideMs) > NEGLIGIBLE_MS) return waiting;

  const replay = new Replay(steps, answerMs);
  const shares = [...stepShares(steps, replay), ...outsideShares(outsideMs, phases, steps)];
  waiting.shares = shares.filter(({ waitedMs }) => waitedMs > 0);
  waiting.gainOf = (cut) => replay.gainOf(cut);
  return waiting;
}

export function culpritKey({ kind, name, node, isAnswer }: Culprit): string {
  return kind === 'model' ? `${kind} ${isAnswer} ${node}\0${name}` : `${kind} ${name}`;
}

function culpritOf({ name, kind, node, isAnswer }: Step): Culprit {
  return { name, kind, node: (kind === 'model' && node) || null, isAnswer };
}

/** The steps that share a line of the blame. */
export function byCulprit(steps: readonly Step[]): Step[][] {
  return [...groupByKey(steps, (step) => culpritKey(culpritOf(step))).values()];
}

function stepShares(all: readonly Step[], replay: Replay): Share[] {
  return byCulprit(all).map((steps) => {
    const { name, kind, node, isAnswer } = culpritOf(steps[0] as Step);
    const waitedMs = steps.reduce((sum, step) => sum + step.waitedMs, 0);
    const own = new Set(steps);
    const gainMs = waitedMs < NEGLIGIBLE_MS ? waitedMs : replay.gainOf((step) => (own.has(step) ? Infinity : 0));
    return { name, kind, node, isAnswer, waitedMs, savingMs: Math.min(gainMs, waitedMs), steps };
  });
}

function outsideShares(outsideMs: number, phases: Phases, steps: readonly Step[]): Share[] {
  let leftMs = outsideMs;
  const take = (name: string, ms = 0): Share => {
    const waitedMs = Math.max(Math.min(ms, leftMs), 0);
    leftMs -= waitedMs;
    return { name, kind: 'outside', node: null, isAnswer: false, waitedMs, savingMs: waitedMs, steps: [] };
  };
  const firstStartMs = steps.reduce((first, { startMs }) => Math.min(first, startMs), Infinity);
  return [
    take(OUTSIDE.held, phases.delivery),
    take(OUTSIDE.reader, phases.consumer),
    take(OUTSIDE.before, steps.length ? firstStartMs : 0),
    take(OUTSIDE.rest, leftMs),
  ];
}
