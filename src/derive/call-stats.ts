import type { Status } from '../attributes.ts';
import { type Instant, msBetween, roundMs } from '../record/clock.ts';
import { type Call, firstAnswer, isCall, isCutShort, nodeOf, type Run } from '../record/runs.ts';
import type { CallStats, TokenStats } from '../stats.ts';
import { callStallMs, outputSpeed } from './flow.ts';
import { estimatedInput, type Spend, tokenTotals } from './tokens/totals.ts';

/** A run's status. Undefined while it goes on. */
export function statusOf(run: Run): Status | undefined {
  const status = run.outcome?.status;
  const gaveNothing = isCall(run) && !firstAnswer(run.said, run.details.structured);
  return status === 'completed' && gaveNothing ? 'completed_without_answer_text' : status;
}

/** Names a call in `stats` and in chat events. */
export function callId({ id }: Run): string {
  return `call-${id}`;
}

export function callStats(call: Call, requestStart: Instant, isAnswer: boolean): CallStats {
  const { start, details } = call;
  const { usage } = details;
  const input = usage?.input ?? estimatedInput({ parts: details.promptParts });
  return {
    id: callId(call),
    model: details.model ?? null,
    provider: details.provider ?? null,
    node: nodeOf(call)?.name ?? null,
    status: statusOf(call) ?? null,
    isAnswer,
    startMs: roundMs(start.at - requestStart.at),
    firstChunkMs: msBetween(start, call.firstChunk),
    firstAnswerTextMs: msBetween(start, firstAnswer(call.said, details.structured)),
    stallMs: callStallMs(call),
    outputTokensPerSecond: outputSpeed(call),
    totalMs: msBetween(start, call.end),
    attempts: call.attempts?.count ?? null,
    inputTokens: input ?? null,
    inputSource: input === undefined ? null : usage?.input === undefined ? 'estimated' : 'reported',
    outputTokens: usage?.output ?? null,
  };
}

export function tokenStats(runs: readonly Run[]): TokenStats | null {
  const spends: Spend[] = [];
  for (const run of runs) {
    const { usage, promptParts, cached, countedElsewhere } = run.details;
    const { ioKind } = run.facts;
    // A call that failed before any chunk is not billed, and one that outlives the request is not yet known.
    const isBilled = isCall(run)
      ? run.end && !cached && !countedElsewhere && (run.firstChunk || !isCutShort(run.outcome))
      : usage && (ioKind === 'image' || ioKind === 'chat');
    if (isBilled) spends.push({ isImage: ioKind === 'image', usage, parts: promptParts });
  }
  return tokenTotals(spends);
}
