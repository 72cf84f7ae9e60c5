import { duration } from '../show/format.ts';
import { isFrozen, SERVER_MARKS } from '../summarise/marks.ts';
import { type AdviceKind, authorOf } from './kind.ts';

/** The answer began, and then stopped. That is no part of the wait for the first text, so it has no saving. */
export const stalls: AdviceKind = {
  id: 'stalls',
  isCommon: (found, requests) => found >= requests / 100,
  find: (waiting) =>
    isFrozen(waiting.request)
      ? [{ name: authorOf(waiting), cause: '', amount: SERVER_MARKS.stallMs(waiting.request) as number }]
      : [],
  words: ({ name, amount }) => ({
    seen: `The answer of ${name} froze: a stall of ${duration(amount)} in mid-text`,
    change: "If the model's span has the stall too, try another provider or region. If not, it is in your code.",
  }),
};
