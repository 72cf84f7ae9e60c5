import type { Span } from '@opentelemetry/api';
import { WAITED, WAITED_MS } from '../attributes.ts';
import type { Summary } from '../derive/summary.ts';
import { roundMs } from '../record/clock.ts';
import type { Run } from '../record/runs.ts';

/** Gives each step's span its share of the wait. The request's span takes the rest, and speaks for those that are gone. */
export function writeWaited(
  request: Span,
  { waited, stats }: Summary,
  spans: readonly (Span | undefined)[],
  sentEarly: ReadonlyMap<Run, string> | undefined,
): void {
  if (!waited || stats.firstAnswerTextMs === null) return;
  let outsideMs = stats.firstAnswerTextMs;
  let early: { ids: string[]; ms: number[] } | undefined;
  for (const [run, exactMs] of waited) {
    const ms = roundMs(exactMs);
    const span = spans[run.id];
    const earlyId = sentEarly?.get(run);
    if (ms === 0 || (earlyId === undefined && !span?.isRecording())) continue;
    outsideMs -= ms;
    if (earlyId === undefined) {
      span?.setAttribute(WAITED_MS, ms);
      continue;
    }
    early ??= { ids: [], ms: [] };
    early.ids.push(earlyId);
    early.ms.push(ms);
  }
  request.setAttribute(WAITED.outside, Math.max(roundMs(outsideMs), 0));
  if (early) request.setAttributes({ [WAITED.earlySpanIds]: early.ids, [WAITED.earlyMs]: early.ms });
}
