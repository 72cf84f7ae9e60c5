import { type Instant, later, roundMs } from '../record/clock.ts';
import type { Run } from '../record/runs.ts';
import type { TimeStats } from '../stats.ts';

type Interval = [from: Instant, to: Instant];

/** Where the time went from the request's `start` until `end`. */
export function wholeTime(runs: readonly Run[], start: Instant, end: Instant, seesFramework: boolean): TimeStats {
  const steps = new Map<string, Interval[]>();
  const backOffs: Interval[] = [];
  for (const run of runs) {
    if (!run.end || run.end.at > end.at) continue;
    const isCheckpoint = run.facts.ioKind === 'checkpoint';
    const step = run.kind === 'step' ? run.name : run.kind === 'edge' ? 'edge' : isCheckpoint && 'checkpoint';
    if (step) {
      const intervals = steps.get(step) ?? [];
      intervals.push([run.start, run.end]);
      steps.set(step, intervals);
    }
    if (run.retriedAt) backOffs.push([run.end, run.retriedAt]);
  }

  // Between a failure and its retry the framework sleeps for the provider's sake; that is known only afterwards.
  const scheduling = end.scheduling - union(backOffs, 'scheduling');
  const framework = scheduling + end.framework - union(backOffs, 'framework');
  const total = end.at - start.at;
  const stepMs: Record<string, number> = {};
  for (const [step, intervals] of steps) stepMs[step] = roundMs(union(intervals, 'at'));
  if (seesFramework && end.scheduling > 0) stepMs.scheduling = roundMs(scheduling);
  return {
    io: roundMs(end.io + end.appThatWasIo + end.scheduling + end.framework - framework),
    app: roundMs(end.app - end.appThatWasIo),
    consumer: roundMs(end.consumer),
    framework: seesFramework ? roundMs(framework) : null,
    frameworkShare: seesFramework && total > 0 ? Math.round((framework / total) * 1e6) / 1e6 : null,
    steps: stepMs,
  };
}

/** How much `total` grew during the intervals, counting overlaps once. */
function union(intervals: Interval[], total: keyof Instant): number {
  let sum = 0;
  let covered: Instant | undefined;
  for (const [from, to] of intervals.sort((a, b) => a[0].at - b[0].at)) {
    const start = covered ? later(covered, from) : from;
    covered = later(start, to);
    sum += covered[total] - start[total];
  }
  return sum;
}
