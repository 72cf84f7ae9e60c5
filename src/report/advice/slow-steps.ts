import { duration } from '../show/format.ts';
import type { Step } from '../summarise/steps.ts';
import { byCulprit } from '../summarise/waiting.ts';
import { type AdviceKind, endpointOf, isNoticeable } from './kind.ts';
import { canBeShortened, slowStep } from './slow-step.ts';

/** It takes several changes, so it takes more again to be worth the work. */
const NOTICEABLE_MS = 1000;
/** A step with less time of its own is not worth naming. */
const MIN_OWN_MS = 50;

/** No one of them would save much, since each is short or has a slow one beside it, but together they would. */
export const slowSteps: AdviceKind = {
  id: 'slow-steps',
  noticeableMs: NOTICEABLE_MS,
  find(waiting) {
    const { shares, steps, gainOf, answerMs } = waiting;
    if (!shares || !gainOf || answerMs < NOTICEABLE_MS) return [];
    const toldAlone = new Set(
      shares.flatMap((share) => (isNoticeable(slowStep, share.savingMs, answerMs) ? share.steps : [])),
    );
    const ownMs = ownTimes(steps, answerMs);
    const culprits = byCulprit(steps).filter(
      (own) =>
        !toldAlone.has(own[0] as Step) &&
        own.reduce((sum, step) => sum + (ownMs.get(step) as number), 0) >= MIN_OWN_MS &&
        canBeShortened(own, waiting),
    );
    if (culprits.length < 2) return [];
    const cut = new Set(culprits.flat());
    const savingMs = gainOf((step) => (cut.has(step) ? Infinity : 0));
    const members = culprits.map(([first]) => (first as Step).name);
    // The steps vary from request to request, so the endpoint is what makes them one piece of advice.
    return [{ name: endpointOf(waiting), members, cause: '', amount: savingMs, savingMs }];
  },
  words: ({ name, amount }) => ({
    seen: `${name} together held up the answer for ${duration(amount)}`,
    change: 'No one of them gains much alone: speed up or cache them all, and overlap any that run in a row.',
  }),
};

/** Off the critical path a step has no share, so its own time is taken as its length less those of the steps in it. */
function ownTimes(steps: readonly Step[], answerMs: number): Map<Step, number> {
  const leftMs = new Map<Step, number>();
  for (const step of steps) {
    const ms = step.endMs - step.startMs;
    leftMs.set(step, ms);
    if (step.parent) leftMs.set(step.parent, (leftMs.get(step.parent) as number) - ms);
  }
  return new Map(
    steps.map((step) => [step, Math.max(step.waitedMs, step.endMs <= answerMs ? (leftMs.get(step) as number) : 0)]),
  );
}
