import { millisecondsOf, ours } from '../../support/tracing.ts';
import type { Truth } from '../shape.ts';

const TOLERANCE_MS = 1;

/** What a request's span should say, given when the user got its text. */
export function expectedOf({ model, status = 'completed', askedAt = 0 }: Truth, receivedAt: number) {
  return { status, answerMs: status === 'error' ? undefined : receivedAt - askedAt, model };
}

/** What the requests' spans say, in the order that they began. */
export function reportedBy(spans) {
  return spans
    .toSorted((one, other) => millisecondsOf(one.startTime) - millisecondsOf(other.startTime))
    .map(ours)
    .map((request) => ({
      status: request.status,
      answerMs: request.answer_ms,
      model: request['answer.model'],
      selectedBy: request['answer.selected_by'],
    }));
}

function agrees(reported, expected) {
  const isOnTime =
    reported.answerMs === expected.answerMs || Math.abs(reported.answerMs - expected.answerMs) <= TOLERANCE_MS;
  return isOnTime && reported.model === expected.model && reported.status === expected.status;
}

export const isGuess = ({ selectedBy }) => selectedBy === 'guess';

/** A mistake is excused only by its own label. No label excuses a missing or an extra request. */
export function judge(reported, expected): 'right' | 'guess' | 'wrong' {
  if (reported.length !== expected.length) return 'wrong';
  const mistakes = reported.filter((request, index) => !agrees(request, expected[index]));
  if (mistakes.length === 0) return 'right';
  return mistakes.every(isGuess) ? 'guess' : 'wrong';
}
