import { CHUNKS, MARK } from '../../attributes.ts';
import { duration } from '../show/format.ts';
import { figure } from '../summarise/figures.ts';
import { IS_COMPRESSED, type RequestRecord, UNBILLED } from '../summarise/records.ts';
import { type AdviceKind, authorOf } from './kind.ts';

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
export const heldText: AdviceKind<keyof typeof HOLDERS | 'unstreamed'> = {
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
    return delivery ? [{ name, cause: holderOf(request), amount: delivery, savingMs: delivery }] : [];
  },
  words({ name, cause, amount }) {
    if (cause === 'unstreamed')
      return { seen: `${name} was not streamed: its reply came whole, after ${duration(amount)}`, change: STREAM_IT };
    const [event, change] = HOLDERS[cause];
    return { seen: `${name} wrote its first text ${duration(amount)} before ${event}`, change };
  },
};

function holderOf(request: RequestRecord): keyof typeof HOLDERS {
  if (!figure(request, CHUNKS)) return 'returned';
  if (request.basis.at !== 'socket') return 'state';
  return figure(request, IS_COMPRESSED) ? 'compressed' : 'collected';
}
