import { duration } from '../show/format.ts';
import { OUTSIDE } from '../summarise/waiting.ts';
import type { AdviceKind } from './kind.ts';

/** Much of the wait passed between the steps, where no span names it. */
export const betweenSteps: AdviceKind = {
  id: 'between-steps',
  // With no call for an answer, that time is another service's. A back-off between steps has advice of its own.
  find: ({ shares = [], answerCall, phases }) =>
    shares
      .filter(({ kind, name }) => answerCall && !phases.retry && kind === 'outside' && name === OUTSIDE.rest)
      .map(({ name, waitedMs, savingMs }) => ({ name, cause: '', amount: waitedMs, savingMs })),
  words: ({ amount }) => ({
    seen: `${duration(amount)} passed between steps, in no node, call, tool or pause`,
    change: 'Look at your code, edges and checkpointer there. `explain` shows the gap, and pauseIO names it.',
  }),
};
