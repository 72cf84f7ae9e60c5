import { roundMs } from '../record/clock.ts';
import { isForUser, type Passage } from '../record/passage.ts';
import { type Call, firstAnswer } from '../record/runs.ts';
import type { Answer } from './answer.ts';
import type { Evidence, Sent } from './evidence.ts';

/** Past this share of the time, the pace of a stream was its reader's and not the model's. */
const MAX_HELD_SHARE = 0.2;

/** The longest that a call's reader waited for the next piece of text. Callbacks do not tell that from a slow reader. */
export function callStallMs({ said, facts, details, firstChunk }: Call): number | null {
  const hasText = firstAnswer(said, details.structured) !== undefined;
  return said.stallMs !== undefined && hasText && firstChunk && !facts.byCallbacks ? roundMs(said.stallMs) : null;
}

/** Reported output tokens over the time in which they were streamed. */
export function outputSpeed(call: Call): number | null {
  const { said, details, end, outcome, callClock } = call;
  const { output, reasoning } = details.usage ?? {};
  if (!output || !end || outcome?.status !== 'completed' || callStallMs(call) === null) return null;
  // Reasoning that is not counted apart is in `output`, so its time counts too.
  const from = (!reasoning && said.firstReasoning) || said.firstText || said.firstValue;
  const streamedMs = end.at - (from ?? end).at;
  const tokens = output - (reasoning ?? 0);
  if (tokens <= 0 || (callClock?.heldMs ?? 0) >= streamedMs * MAX_HELD_SHARE) return null;
  return Math.round((tokens / streamedMs) * 1e5) / 100;
}

/** The answer's longest stall where it was handed over, or else where the model wrote it. */
export function answerStallMs({ sent }: Evidence, answer: Answer | undefined): number | null {
  if (!answer?.at) return null;
  const { call, author, at } = answer;
  const passage =
    longestStreamed(sent, ({ writing }) => writing !== undefined && writing.run === author) ??
    longestStreamed(sent, ({ writing, passage }) => !writing && isForUser(passage.field));
  const said = passage?.said ?? (call && callStallMs(call) !== null ? call.said : undefined);
  // Nobody saw a gap in text that was still being held back.
  return said?.stallMs !== undefined && said.stallEndedAt > at.at ? roundMs(said.stallMs) : null;
}

function longestStreamed(sent: readonly Sent[], matches: (item: Sent) => boolean): Passage | undefined {
  let longest: Passage | undefined;
  for (const item of sent) {
    const { said } = item.passage;
    if (said.stallMs !== undefined && said.length >= (longest?.said.length ?? 0) && matches(item))
      longest = item.passage;
  }
  return longest;
}
