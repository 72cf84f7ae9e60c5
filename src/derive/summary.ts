import type { MeasuredAt } from '../attributes.ts';
import { type Instant, later, msBetween, roundMs } from '../record/clock.ts';
import type { FinishedRecord, Upstream } from '../record/finished.ts';
import { type Call, enclosing, isBoundary, isCutShort, type Outcome, type Run } from '../record/runs.ts';
import type { Stats } from '../stats.ts';
import { type Answer, chooseAnswer, failedLastCall } from './answer.ts';
import { callStats, tokenStats } from './call-stats.ts';
import { type Evidence, handOverEvidence, runsIn, socketEvidence } from './evidence.ts';
import { type Marks, requestMarks } from './marks.ts';
import { roundPhases, type Wait, waitPhases } from './wait-phases.ts';
import { wholeTime } from './whole-time.ts';

/** What to summarise: a whole request, or the part of it that one wrapper covers. */
export interface Extent {
  top: Run;
  end: Instant;
  outcome: Outcome;
  hasSelector: boolean;
}

export interface Summary {
  stats: Omit<Stats, 'calls' | 'requestId' | 'traceId'>;
  marks: Marks;
  answer: Answer | undefined;
  calls: readonly Call[];
  /** What the wait was cut from. */
  wait: Wait | undefined;
}

/** Works out the figures, with hindsight. */
export function summarise(record: FinishedRecord, extent: Extent): Summary {
  const { top, end } = extent;
  const { unseen } = record;
  const root = record.runs[0] as Run;
  const runs = runsIn(record, top);
  const handOver = handOverEvidence(record, top, runs);
  const { answer, seen, measuredAt } = findAnswer(record, handOver, extent);
  const marks = requestMarks(handOver, seen, answer);
  const { calls } = handOver;
  const { status, errorName } = outcomeOf(extent, handOver, answer);
  const token = calls.reduce<Call['firstToken']>(
    (first, { firstToken: next }) => (next && (!first || next.at.at < first.at.at) ? next : first),
    undefined,
  );

  const since = (instant: Instant | undefined): number | null => msBetween(root.start, instant);
  const seesFramework = unseen === 'nothing';
  const mark = unseen === 'runs' ? undefined : answer?.at;
  const wait = mark &&
    answer && { root, mark, firstChunk: marks.chunk, seesFramework, ...sourceOf(record, runs, answer) };
  const stats = {
    status,
    errorName: errorName ?? null,
    measuredFrom: record.measuredFrom,
    measuredAt,
    firstCallbackMs: since(token?.at),
    firstCallbackWasBlank: token?.blank ?? null,
    firstChunkMs: since(marks.chunk),
    firstVisibleTextMs: since(marks.visible),
    firstAnswerTextMs: since(marks.answer),
    firstUsefulMs: since(marks.useful),
    totalMs: roundMs(end.at - root.start.at),
    chunks: handOver.exits.reduce((sum, { chunks }) => sum + chunks, 0),
    selectedBy: answer?.selectedBy ?? null,
    wait: wait ? roundPhases(waitPhases(wait), roundMs(wait.mark.at - root.start.at)) : null,
    time: unseen === 'runs' || unseen === 'reads' ? null : wholeTime(record.runs, root.start, end, seesFramework),
    tokens: unseen === 'runs' ? null : tokenStats(runs),
  };
  return { stats, marks, answer, calls, wait };
}

export function statsOf({ stats, calls, answer }: Summary, start: Instant): Omit<Stats, 'requestId' | 'traceId'> {
  return { ...stats, calls: calls.map((call) => callStats(call, start, call === answer?.call)) };
}

interface Found {
  answer: Answer | undefined;
  seen: Evidence;
  measuredAt: MeasuredAt;
}

/** What was written to the client is the best evidence. Where the answer cannot be found there, the hand-over stands in. */
function findAnswer(record: FinishedRecord, handOver: Evidence, { top, hasSelector }: Extent): Found {
  const handed = chooseAnswer(handOver, hasSelector);
  const socket = top.kind === 'exchange' ? record.outputs.get(top)?.exit : undefined;
  if (!socket) return { answer: handed, seen: handOver, measuredAt: 'handover' };

  const seen = socketEvidence(record, socket, handOver, top);
  const sent = chooseAnswer(seen, hasSelector);
  // A title or a note may be legible in a response whose answer is not.
  const isSideText = sent && handed && handed.selectedBy !== 'guess' && handed.length > sent.length * 2 && !sent.call;
  if (sent && !isSideText) {
    // Only the hand-over has the parsed objects that `isUseful` may be waiting for.
    const useful = sent.useful ?? (sent.at && handed?.useful && later(sent.at, handed.useful));
    return { answer: { ...sent, useful }, seen, measuredAt: 'socket' };
  }
  // What did not reach a client that has left never will. After a failure, an earlier call's text was a step on the way.
  const isLost = top.outcome?.status === 'abandoned' || failedLastCall(handOver.calls);
  if (isLost || !handed) return { answer: undefined, seen, measuredAt: 'socket' };
  const selectedBy = handOver.exits.length > 1 && !hasSelector ? 'guess' : handed.selectedBy;
  return { answer: { ...handed, selectedBy }, seen: handOver, measuredAt: 'handover' };
}

/** A boundary may complete although what ran inside it did not. */
function outcomeOf(
  { top, end, outcome }: Extent,
  { exits, calls, graphs, leftAt }: Evidence,
  answer: Answer | undefined,
): Outcome {
  if (outcome.status !== 'completed') return outcome;
  const inner = isBoundary(top) ? (enclosing(answer?.author, (run) => run.parent === top) ?? top.children.at(-1)) : top;
  const reported = exits.findLast(({ reportedStatus }) => reportedStatus)?.reportedStatus;
  const hasFailed = reported === 'error' || (top.kind === 'exchange' && (!answer || answer.author));
  if (hasFailed && inner?.outcome && isCutShort(inner.outcome)) return inner.outcome;
  if (reported === 'error') return { status: reported, errorName: '_OTHER' };
  if (reported && !reported.startsWith('completed')) return { status: reported };
  if (graphs.at(-1)?.outcome?.status === 'interrupted') return { status: 'interrupted' };
  const leftUnseen =
    !leftAt(end) && exits.every(({ passages }) => passages.length === 0) && calls.at(-1)?.said.firstText;
  return answer || leftUnseen
    ? outcome
    : (failedLastCall(calls)?.outcome ?? { status: 'completed_without_answer_text' });
}

/** Text of no run may be the stream of a raw model call, or of a service, that the application passed on. */
function sourceOf(record: FinishedRecord, runs: readonly Run[], { author, readyAt, at }: Answer): Partial<Wait> {
  if (author) return { author, readyAt };
  let upstream: Upstream | undefined;
  let rawCall: Run | undefined;
  for (const run of runs) {
    const output = record.outputs.get(run);
    upstream ??= output?.upstream;
    if (run.kind === 'io' && output?.relay && run.end && at && run.end.at <= at.at) rawCall = run;
  }
  return { upstream, author: rawCall, readyAt: rawCall?.end };
}
