import type { Mark } from '../attributes.ts';
import { earlier, type Instant } from '../record/clock.ts';
import { BARE, isForUser, TOKENS } from '../record/passage.ts';
import { type Call, firstAnswer } from '../record/runs.ts';
import type { Answer } from './answer.ts';
import type { Evidence, Sent } from './evidence.ts';

export type Marks = Partial<Record<Mark, Instant | undefined>>;

/** When a model call itself first sent each kind of content. */
export function callMarks({ firstChunk, said, details }: Call): Marks {
  return {
    chunk: firstChunk,
    reasoning: said.firstReasoning,
    toolCall: said.firstToolCall,
    answer: firstAnswer(said, details.structured),
  };
}

/** When each kind of content first left. Text is marked where `seen` was taken, and the rest at the hand-over. */
export function requestMarks(handOver: Evidence, seen: Evidence, answer: Answer | undefined): Marks {
  const first = (a: Instant | undefined, b: Instant | undefined): Instant | undefined =>
    a && b ? earlier(a, b) : (a ?? b);
  const left = (read: Instant | undefined, { leftAt } = handOver): Instant | undefined => read && leftAt(read);
  let chunk: Instant | undefined;
  let reasoning: Instant | undefined;
  let toolCall: Instant | undefined;
  let visible: Instant | undefined;
  for (const { firstChunk } of handOver.exits) chunk = first(chunk, firstChunk);
  for (const { passage } of handOver.sent) {
    reasoning = first(reasoning, passage.said.firstReasoning);
    toolCall = first(toolCall, passage.said.firstToolCall);
  }
  for (const { firstProgress } of seen.exits) visible = first(visible, firstProgress);
  for (const sent of seen.sent) if (isShown(sent, seen)) visible = first(visible, sent.passage.said.firstVisible);
  return {
    chunk: left(chunk),
    reasoning: left(reasoning),
    toolCall: left(toolCall),
    visible: first(left(visible, seen), answer?.at),
    answer: answer?.at,
    useful: answer?.useful,
  };
}

export function isShown({ writing, passage: { field } }: Sent, { isSocket, graphs }: Evidence): boolean {
  // The opening bracket of structured output is nothing that a user reads.
  if (writing?.kind === 'tool' || (writing?.kind === 'reply' && writing.run.details.structured)) return false;
  // What a graph's state holds that nobody here wrote is the question, or an earlier turn.
  return (
    isSocket ||
    field === BARE ||
    field === TOKENS ||
    (isForUser(field) && (writing !== undefined || graphs.length === 0))
  );
}
