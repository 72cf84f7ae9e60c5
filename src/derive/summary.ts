import type { MeasuredAt } from '../attributes.ts';
import { earlier, type Instant, later, msBetween, roundMs } from '../record/clock.ts';
import type { FinishedRecord, Output, Upstream } from '../record/finished.ts';
import {
  ABANDONED,
  type Call,
  enclosing,
  FAILED_QUIETLY,
  isBoundary,
  isCutShort,
  type Outcome,
  type Run,
} from '../record/runs.ts';
import type { Stats } from '../stats.ts';
import { type Answer, chooseAnswer, failedLastCall } from './answer.ts';
import { callStats, tokenStats } from './call-stats.ts';
import { type Evidence, handOverEvidence, runsIn, socketEvidence } from './evidence.ts';
import { answerStallMs, outputSpeed } from './flow.ts';
import { type Marks, requestMarks } from './marks.ts';
import { cutWait, roundPhases, type Wait } from './wait-phases.ts';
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
  /** How much of the wait was each step's own. */
  waited: ReadonlyMap<Run, number> | undefined;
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
  const { status, errorName } =
    cutOffBy(record, end)?.hasLeft && !isCutShort(extent.outcome) ? ABANDONED : outcomeOf(extent, handOver, answer);
  const token = calls.reduce<Call['firstToken']>(
    (first, { firstToken: next }) => (next && (!first || next.at.at < first.at.at) ? next : first),
    undefined,
  );

  const since = (instant: Instant | undefined): number | null => msBetween(root.start, instant);
  const seesFramework = unseen === 'nothing';
  const mark = unseen === 'runs' ? undefined : answer?.at;
  const wait = mark &&
    answer && { root, mark, firstChunk: marks.chunk, seesFramework, ...sourceOf(record, runs, answer) };
  const cut = wait && cutWait(wait);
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
    stallMs: answerStallMs(handOver, answer),
    outputTokensPerSecond: answer?.call ? outputSpeed(answer.call) : null,
    totalMs: roundMs(end.at - root.start.at),
    chunks: handOver.exits.reduce((sum, { chunks }) => sum + chunks, 0),
    selectedBy: answer?.selectedBy ?? null,
    wait: wait && cut ? roundPhases(cut.phases, roundMs(wait.mark.at - root.start.at)) : null,
    time: unseen === 'runs' || unseen === 'reads' ? null : wholeTime(record.runs, root.start, end, seesFramework),
    tokens: unseen === 'runs' ? null : tokenStats(runs),
  };
  return { stats, marks, answer, calls, wait, waited: cut?.waited };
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
function findAnswer(record: FinishedRecord, handOver: Evidence, { top, end, hasSelector }: Extent): Found {
  const handed = chooseAnswer(handOver, hasSelector);
  const root = record.runs[0] as Run;
  const socket = root.kind === 'exchange' ? record.outputs.get(root)?.exit : undefined;
  if (!socket) return { answer: handed, seen: handOver, measuredAt: 'handover' };

  const seen = socketEvidence(record, socket, handOver, top);
  const sent = chooseAnswer(seen, hasSelector);
  // A title or a note may be legible in a response whose answer is not.
  const isSideText = sent && handed && handed.selectedBy !== 'guess' && handed.length > sent.length * 2 && !sent.call;
  // What a wrapper returns is written only after it has ended.
  const isYetToGo = top !== root && handed?.at && handed.selectedBy !== 'guess' && handed.call !== sent?.call;
  if (sent && !isSideText && !isYetToGo) {
    // Only the hand-over has the parsed objects that `isUseful` may be waiting for.
    const useful = sent.useful ?? (sent.at && handed?.useful && later(sent.at, handed.useful));
    const readyAt = sent.author ? sent.readyAt : handed?.at;
    return { answer: { ...sent, useful, readyAt }, seen, measuredAt: 'socket' };
  }
  // What did not reach a client that has left, or that got an error, never will.
  const isLost = cutOffBy(record, end) || (top === root && isCutShort(root.outcome));
  if (top !== root && !isLost) return { answer: handed, seen: handOver, measuredAt: 'handover' };
  // After a failure, an earlier call's text was a step on the way.
  if (isLost || !handed || failedLastCall(handOver.calls)) return { answer: undefined, seen, measuredAt: 'socket' };
  const isDeclared = [root, ...root.children].some((run) => record.outputs.get(run)?.isDeclared);
  if (!isDeclared && handed.at) return afterHandOver({ ...handed, selectedBy: 'guess' }, handed.at, seen, handOver);
  const selectedBy = handOver.exits.length > 1 && !hasSelector ? 'guess' : handed.selectedBy;
  return { answer: { ...handed, selectedBy }, seen: handOver, measuredAt: 'handover' };
}

/** Text that was rendered, translated or replaced most likely left in the response's next write, if there was one. */
function afterHandOver(answer: Answer, handedAt: Instant, seen: Evidence, handOver: Evidence): Found {
  const at = seen.exits[0]?.writes.find((write) => write.at >= handedAt.at);
  if (!at) return { answer, seen: handOver, measuredAt: 'handover' };
  return { answer: { ...answer, at, useful: answer.useful && later(at, answer.useful) }, seen, measuredAt: 'socket' };
}

function cutOffBy({ runs, outputs }: FinishedRecord, end: Instant): Output['cutOff'] {
  const cutOff = outputs.get(runs[0] as Run)?.cutOff;
  return cutOff && cutOff.at.at <= end.at ? cutOff : undefined;
}

/** A boundary may complete although what ran inside it did not. */
function outcomeOf(
  { top, end, outcome }: Extent,
  { exits, calls, graphs, leftAt }: Evidence,
  answer: Answer | undefined,
): Outcome {
  if (outcome.status !== 'completed') return outcome;
  // The answer broke off, although nothing threw.
  if (answer?.call?.outcome === FAILED_QUIETLY) return FAILED_QUIETLY;
  const inner = isBoundary(top) ? (enclosing(answer?.author, (run) => run.parent === top) ?? top.children.at(-1)) : top;
  const reported = exits.findLast(({ reportedStatus }) => reportedStatus)?.reportedStatus;
  const hasFailed = reported === 'error' || (top.kind === 'exchange' && (!answer || answer.author));
  // A route that stops reading a model, and then ends its response, has cut the answer short on purpose.
  const isCapped = top.kind === 'exchange' && answer && inner?.outcome?.status === 'abandoned';
  if (hasFailed && !isCapped && inner?.outcome && isCutShort(inner.outcome)) return inner.outcome;
  if (reported === 'error') return { status: reported, errorName: '_OTHER' };
  if (reported && !reported.startsWith('completed')) return { status: reported };
  if (graphs.at(-1)?.outcome?.status === 'interrupted') return { status: 'interrupted' };
  const leftUnseen =
    !leftAt(end) && exits.every(({ passages }) => passages.length === 0) && calls.at(-1)?.said.firstText;
  return answer || leftUnseen
    ? outcome
    : (failedLastCall(calls)?.outcome ?? { status: 'completed_without_answer_text' });
}

/** Text of no run may be the stream of a remote graph, of a raw model call or of a service, that the application passed on. */
function sourceOf(record: FinishedRecord, runs: readonly Run[], { author, readyAt, at }: Answer): Partial<Wait> {
  if (author) return { author, readyAt };
  const remote = at && runs.findLast(({ facts, start }) => facts.isRemote && start.at < at.at);
  if (remote) return { author: remote, readyAt: earlier(readyAt ?? at, remote.end ?? at) };
  let upstream: Upstream | undefined;
  let rawCall: Run | undefined;
  for (const run of runs) {
    const output = record.outputs.get(run);
    upstream ??= output?.upstream;
    if (run.kind === 'io' && output?.relay && run.end && at && run.end.at <= at.at) rawCall = run;
  }
  return { upstream, author: rawCall, readyAt: rawCall?.end };
}
