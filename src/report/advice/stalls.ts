import { FLOW } from '../../attributes.ts';
import { duration } from '../show/format.ts';
import { figure } from '../summarise/figures.ts';
import { isFrozen, SERVER_MARKS } from '../summarise/marks.ts';
import { type AdviceKind, authorOf } from './kind.ts';

const CHANGES = {
  model: "The model's own stream stopped: try another provider or region, unless your event loop was blocked.",
  app: "The model's own stream did not stop: look at your code between it and the user.",
  unknown: "Look at the provider, and at your code between the model's stream and the user.",
};

/** The answer began, and then stopped. That is no part of the wait for the first text, so it has no saving. */
export const stalls: AdviceKind<keyof typeof CHANGES> = {
  id: 'stalls',
  isCommon: (found, requests) => found >= requests / 100,
  find(waiting) {
    const { request, answerCall } = waiting;
    if (!isFrozen(request)) return [];
    const amount = SERVER_MARKS.stallMs(request) as number;
    const modelMs = answerCall && figure(answerCall, FLOW.stallMs);
    const cause = modelMs === undefined ? 'unknown' : modelMs > amount / 2 ? 'model' : 'app';
    return [{ name: authorOf(waiting), cause, amount }];
  },
  words: ({ name, cause, amount }) => ({
    seen: `The answer of ${name} froze: a stall of ${duration(amount)} in mid-text`,
    change: CHANGES[cause],
  }),
};
