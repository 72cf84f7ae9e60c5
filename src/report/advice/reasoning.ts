import { duration } from '../show/format.ts';
import { type AdviceKind, authorOf } from './kind.ts';

const LOWER_IT = 'Lower its reasoning effort or thinking budget';

/** The answer's model thought before it wrote. */
export const reasoning: AdviceKind<'streamed' | 'hidden'> = {
  id: 'reasoning',
  find(waiting) {
    const { reasoning: streamedMs, hidden_reasoning: hiddenMs, provider } = waiting.phases;
    const name = authorOf(waiting);
    if (streamedMs) return [{ name, cause: 'streamed', amount: streamedMs, savingMs: streamedMs }];
    if (!hiddenMs) return [];
    // Unless the stream opened first, the provider's own delay is in there too.
    return [{ name, cause: 'hidden', amount: hiddenMs, savingMs: provider && hiddenMs, atMostMs: hiddenMs }];
  },
  words: ({ name, cause, amount }) =>
    cause === 'streamed'
      ? {
          seen: `${name} reasoned for ${duration(amount)} before its first text`,
          change: `${LOWER_IT}, or show the reasoning while it comes.`,
        }
      : {
          seen: `${name} was silent for ${duration(amount)}, with reasoning billed but not streamed`,
          change: `${LOWER_IT}.`,
        },
};
