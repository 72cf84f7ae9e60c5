import { ATTEMPTS, MARK } from '../../attributes.ts';
import { duration } from '../show/format.ts';
import type { StepKind } from '../step-name.ts';
import { figure } from '../summarise/figures.ts';
import type { Step } from '../summarise/steps.ts';
import type { AdviceKind } from './kind.ts';

const CHANGES: Record<StepKind, string> = {
  tool: 'Speed it up or cache its results, or start it before the model asks for it.',
  retriever: 'Fetch less or cache its results, or start it beside the steps before it.',
  node: 'The time is in its own code: speed that up, or move it beside or after the answer.',
  pause: 'Speed it up or cache it, or move it beside or after the answer.',
  model: 'It is not the answer: give it a quicker model, or move it beside or after the answer.',
};

/** One step before the answer holds much of the wait. */
export const slowStep: AdviceKind<StepKind> = {
  id: 'slow-step',
  // No step can be made to take no time, so it takes more to be worth the work.
  noticeableMs: 350,
  find({ shares = [], steps: all, phases }) {
    const answer = all.find(({ isAnswer }) => isAnswer);
    // An agent's choice of tools cannot be left out or moved, and retries have advice of their own.
    const isAgentTurn = ({ call, name, node }: Step) =>
      call && name === answer?.name && node === answer.node && figure(call, MARK.toolCall.attribute) !== undefined;
    const isRetry = ({ call, hasFailed }: Step) =>
      phases.retry && (hasFailed || (call && (figure(call, ATTEMPTS) ?? 1) > 1));
    return shares.flatMap(({ kind, name, isAnswer, waitedMs, savingMs, steps }) =>
      kind === 'outside' || isAnswer || steps.some(isRetry) || steps.every(isAgentTurn)
        ? []
        : { name, cause: kind, amount: waitedMs, savingMs },
    );
  },
  words: ({ name, cause, amount }) => ({
    seen: `The ${cause} ${name} held up the answer for ${duration(amount)}`,
    change: CHANGES[cause],
  }),
};
