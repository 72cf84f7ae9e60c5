import { duration } from '../show/format.ts';
import { OUTSIDE } from '../summarise/waiting.ts';
import type { AdviceKind } from './kind.ts';

/** Much of the wait had passed before the first run began. */
export const slowStart: AdviceKind = {
  id: 'slow-start',
  find: ({ shares = [] }) =>
    shares
      .filter(({ kind, name }) => kind === 'outside' && name === OUTSIDE.before)
      .map(({ name, waitedMs, savingMs }) => ({ name, cause: '', amount: waitedMs, savingMs })),
  words: ({ amount }) => ({
    seen: `${duration(amount)} passed before the first run began`,
    change: 'Cache or overlap what comes first, such as sign-in, loading history or a queue.',
  }),
};
