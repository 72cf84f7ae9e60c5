import { CHUNKS, MARK } from '../../attributes.ts';
import { duration } from '../show/format.ts';
import { figure } from '../summarise/figures.ts';
import { IS_COMPRESSED, type RequestRecord, UNBILLED } from '../summarise/records.ts';
import type { Step } from '../summarise/steps.ts';
import type { Waiting } from '../summarise/waiting.ts';
import { type AdviceKind, authorOf } from './kind.ts';

const ROUNDING_MS = 1;
const STREAM_IT = "Use stream() for invoke(), with streamMode 'messages' on a graph, and send each piece as it comes.";
const HOLDERS = {
  returned: ['the result was returned', STREAM_IT],
  compressed: [
    'compression let it out',
    'Write each piece as it comes and flush after it, or do not compress this route.',
  ],
  collected: [
    'the response carried it',
    "Write each piece to the response as it comes; stream a graph in 'messages' mode.",
  ],
  state: ['the stream carried it', "Stream a graph in 'messages' mode, and pass pieces on without collecting them."],
} as const;

/** The text was ready, or could have been, and something kept it from the user. */
export const heldText: AdviceKind<keyof typeof HOLDERS | 'unstreamed' | 'step'> = {
  id: 'held-text',
  find(waiting) {
    const { request, answerCall: call, phases } = waiting;
    const { delivery = 0, provider = 0 } = phases;
    const name = authorOf(waiting);
    // When an unstreamed reply would have begun, nobody knows.
    if (call && figure(call, MARK.chunk.attribute) === undefined && !figure(call, UNBILLED)) {
      const heldMs = provider + (phases.hidden_reasoning ?? 0) + delivery;
      return [{ name, cause: 'unstreamed', amount: heldMs, atMostMs: heldMs }];
    }
    if (!delivery) return [];
    const cause = holderOf(request);
    const step = cause === 'state' || cause === 'collected' ? stepThatHeld(waiting, delivery) : undefined;
    return [{ name: step?.name ?? name, cause: step ? 'step' : cause, amount: delivery, savingMs: delivery }];
  },
  words({ name, cause, amount }) {
    if (cause === 'unstreamed')
      return { seen: `${name} was not streamed: its reply came whole, after ${duration(amount)}`, change: STREAM_IT };
    if (cause === 'step')
      return {
        seen: `The first text was held for ${duration(amount)} after the model wrote it, mostly while ${name} ran`,
        change: 'Send the text without waiting for that step. If it must check the text first, make it quicker.',
      };
    const [event, change] = HOLDERS[cause];
    return { seen: `${name} wrote its first text ${duration(amount)} before ${event}`, change };
  },
};

/** One that ran for most of the time that the text was held, and within it, as a guardrail does. */
function stepThatHeld({ steps, answerMs }: Waiting, heldMs: number): Step | undefined {
  return steps.find(
    ({ startMs, endMs }) =>
      startMs >= answerMs - heldMs - ROUNDING_MS && endMs <= answerMs + ROUNDING_MS && endMs - startMs > heldMs / 2,
  );
}

function holderOf(request: RequestRecord): keyof typeof HOLDERS {
  if (!figure(request, CHUNKS)) return 'returned';
  if (request.basis.at !== 'socket') return 'state';
  return figure(request, IS_COMPRESSED) ? 'compressed' : 'collected';
}
