import { ATTEMPTS, MARK } from '../../attributes.ts';
import { duration } from '../show/format.ts';
import type { StepKind } from '../step-name.ts';
import { figure } from '../summarise/figures.ts';
import type { Step } from '../summarise/steps.ts';
import type { Waiting } from '../summarise/waiting.ts';
import type { AdviceKind } from './kind.ts';

const CHANGES: Record<StepKind | 'failed', string> = {
  tool: 'Speed it up or cache its results, or start it before the model asks for it.',
  retriever: 'Fetch less or cache its results, or start it beside the steps before it.',
  node: 'The time is in its own code: speed that up, or move it beside or after the answer.',
  pause: 'Speed it up or cache it, or move it beside or after the answer.',
  model: 'It is not the answer: give it a quicker model, or move it beside or after the answer.',
  failed: 'The answer came without it: mend what fails, or give up on it sooner.',
};

/** One step before the answer holds much of the wait. */
export const slowStep: AdviceKind<keyof typeof CHANGES> = {
  id: 'slow-step',
  // No step can be made to take no time, so it takes more to be worth the work.
  noticeableMs: 350,
  find: (waiting) =>
    (waiting.shares ?? []).flatMap(({ kind, name, waitedMs, savingMs, steps }) =>
      kind !== 'outside' && canBeShortened(steps, waiting)
        ? { name, cause: steps.every(({ hasFailed }) => hasFailed) ? 'failed' : kind, amount: waitedMs, savingMs }
        : [],
    ),
  words: ({ name, cause, amount }) => ({
    seen:
      cause === 'failed'
        ? `${name} held up the answer for ${duration(amount)}, and then failed`
        : `The ${cause} ${name} held up the answer for ${duration(amount)}`,
    change: CHANGES[cause],
  }),
};

/** Of the steps of one name. An agent's choice of tools cannot be left out or moved, and retries have advice of their own. */
export function canBeShortened(steps: readonly Step[], { steps: all, phases }: Waiting): boolean {
  const isAgentTurn = ({ call, name, node }: Step) =>
    call &&
    figure(call, MARK.toolCall.attribute) !== undefined &&
    all.some((answer) => answer.isAnswer && answer.name === name && answer.node === node);
  const isRetry = ({ call, hasFailed }: Step) =>
    phases.retry && (hasFailed || (call && (figure(call, ATTEMPTS) ?? 1) > 1));
  return !steps.some((step) => step.isAnswer || isRetry(step)) && !steps.every(isAgentTurn);
}
