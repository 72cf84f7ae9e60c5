import { CLIENT, FLOW, MARK, type SelectedBy } from '../../attributes.ts';
import { outsideServer, type PageAndServer } from '../outside-server.ts';
import { figure } from './figures.ts';
import { type RequestRecord, TOTAL_MS } from './records.ts';

export type ReadMs = (request: RequestRecord) => number | undefined;

export function isGuess(request: RequestRecord): boolean {
  return request.selectedBy === ('guess' satisfies SelectedBy);
}

/** Ran to its end, with or without text. */
export function isFinished({ outcome }: RequestRecord): boolean {
  return outcome === 'completed' || outcome === 'completed_without_answer_text';
}

/** It gave an answer, but nothing saw that leave: `FirstTextHandler` alone sees only callbacks. */
export function isUnobserved(request: RequestRecord): boolean {
  const hadAnswer = request.outcome === 'completed' || request.selectedBy !== undefined;
  return hadAnswer && figure(request, MARK.answer.attribute) === undefined;
}

const unlessGuessed =
  (name: string): ReadMs =>
  (request) =>
    isGuess(request) ? undefined : figure(request, name);

/** Each gives a request's time, or nothing if the request is not part of that sample. */
export const SERVER_MARKS = {
  chunkMs: (request) => figure(request, MARK.chunk.attribute),
  visibleMs: (request) => figure(request, MARK.visible.attribute),
  answerMs: unlessGuessed(MARK.answer.attribute),
  guessedAnswerMs: (request) => (isGuess(request) ? figure(request, MARK.answer.attribute) : undefined),
  usefulMs: unlessGuessed(MARK.useful.attribute),
  stallMs: unlessGuessed(FLOW.stallMs),
  // A quick failure is not a quick request.
  totalMs: (request) => (isFinished(request) ? figure(request, TOTAL_MS) : undefined),
} satisfies Record<string, ReadMs>;

export const outputSpeedOf = unlessGuessed(FLOW.outputTokensPerSecond);

/** A gap this long reads as a freeze, and no longer as slow writing. */
export const FREEZE_MS = 1000;

export function isFrozen(request: RequestRecord): boolean {
  return (SERVER_MARKS.stallMs(request) ?? 0) >= FREEZE_MS;
}

export const PAGE_MARKS = {
  receivedMs: ({ page }) => page && figure(page, CLIENT.received),
  domMs: ({ page }) => page && figure(page, CLIENT.dom),
  // A hidden tab paints when the user comes back to it.
  paintMs: ({ page }) => (page && !page.hidden ? figure(page, CLIENT.paint) : undefined),
  serverMs: (request) => splitOf(request)?.serverMs,
  outsideServerMs: (request) => splitOf(request)?.outsideMs,
} satisfies Record<string, ReadMs>;

function splitOf(request: RequestRecord): PageAndServer | undefined {
  // A wait that spans several requests cannot be set against one of them.
  if (request.page?.requests !== 1) return undefined;
  return outsideServer(figure(request.page, CLIENT.received), {
    selectedBy: request.selectedBy,
    visibleMs: figure(request, MARK.visible.attribute),
    answerMs: figure(request, MARK.answer.attribute),
  });
}

export function mapValues<Key extends string, From, To>(
  record: Record<Key, From>,
  map: (value: From) => To,
): Record<Key, To> {
  const entries = Object.entries<From>(record).map(([key, value]) => [key, map(value)]);
  return Object.fromEntries(entries);
}
