import type { Step } from './steps.ts';

/** How much of a step's own time to take away. `Infinity` is all of it. */
export type Cut = (step: Step) => number;

/** Shares and times are rounded apart, and a step must not seem to end after the next one began. */
const ROUNDING_MS = 0.01;

/** The part of a step, or of the request, that came before the first text. */
interface Stretch {
  step: Step | undefined;
  startMs: number;
  endMs: number;
  /** It was still going when the stretch around it ended. */
  runsOn: boolean;
  byStart: Stretch[];
  byEnd: Stretch[];
  /** In the latest replay. */
  replayedMs: number;
  replayedEndMs: number;
}

/**
 * Plays a request's wait again with some steps shortened. Spans do not say what a step waited for, so each is taken to
 * wait for all beside it that had ended when it began. Where it did not, the real gain is larger.
 */
export class Replay {
  /** Every stretch comes before the one that it is in. */
  readonly #stretches: Stretch[];

  constructor(steps: readonly Step[], waitMs: number) {
    const pathMs = new Map<Step | undefined, number>();
    for (const step of steps.toReversed()) {
      const ms = (pathMs.get(step) ?? 0) + step.waitedMs;
      pathMs.set(step, ms).set(step.parent, (pathMs.get(step.parent) ?? 0) + ms);
    }
    const stretches = new Map<Step | undefined, Stretch>([[undefined, stretchOf(undefined, 0, waitMs, false)]]);
    for (const step of steps) {
      const outer = stretches.get(step.parent);
      const onPathMs = pathMs.get(step) ?? 0;
      // The back-off after a failure is blamed on the step that failed, and lies past its span's end.
      const endMs = Math.max(step.endMs, step.hasFailed ? step.startMs + onPathMs - ROUNDING_MS : 0);
      if (!outer || step.startMs >= outer.endMs || (endMs > outer.endMs && onPathMs === 0)) continue;
      const stretch = stretchOf(step, step.startMs, Math.min(endMs, outer.endMs), endMs > outer.endMs);
      stretches.set(step, stretch);
      outer.byStart.push(stretch);
    }
    this.#stretches = [...stretches.values()].reverse();
    for (const stretch of this.#stretches) {
      stretch.byStart.sort((a, b) => a.startMs - b.startMs || a.endMs - b.endMs);
      stretch.byEnd = stretch.byStart.toSorted((a, b) => a.endMs - b.endMs);
    }
  }

  /** How much sooner the first text would have come. */
  gainOf(cut: Cut): number {
    for (const stretch of this.#stretches) stretch.replayedMs = replay(stretch, stretch.step ? cut(stretch.step) : 0);
    const request = this.#stretches.at(-1) as Stretch;
    return Math.max(request.endMs - request.replayedMs, 0);
  }
}

function stretchOf(step: Step | undefined, startMs: number, endMs: number, runsOn: boolean): Stretch {
  return { step, startMs, endMs, runsOn, byStart: [], byEnd: [], replayedMs: 0, replayedEndMs: 0 };
}

/** The stretch's new length, given those of the stretches in it. */
function replay({ startMs, endMs, byStart, byEnd }: Stretch, cutMs: number): number {
  const keepsOwnTime = cutMs !== Infinity;
  // The last end before the moment that has been reached, as it was and as it is replayed.
  let [wasMs, isMs, ended] = [startMs, 0, 0];
  const reach = (momentMs: number, starting?: Stretch): number => {
    for (let inner = byEnd[ended]; inner && inner !== starting && inner.endMs <= momentMs; inner = byEnd[++ended]) {
      wasMs = inner.endMs;
      isMs = Math.max(isMs, inner.replayedEndMs);
    }
    const last = byEnd[ended - 1];
    // A retry or a fallback waits for nothing but the failure before it.
    const isRetry = last?.step?.hasFailed && last.step.kind === starting?.step?.kind;
    return (isRetry ? last.replayedEndMs : isMs) + (keepsOwnTime ? momentMs - wasMs : 0);
  };
  for (const inner of byStart) inner.replayedEndMs = reach(inner.startMs, inner) + inner.replayedMs;
  // Text that a step streams waits for nothing beside that step.
  const streaming = byEnd.filter(({ runsOn }) => runsOn);
  const lengthMs = streaming.length
    ? streaming.reduce((ms, inner) => Math.max(ms, inner.replayedEndMs), 0)
    : reach(endMs);
  return keepsOwnTime ? Math.max(lengthMs - cutMs, 0) : lengthMs;
}
