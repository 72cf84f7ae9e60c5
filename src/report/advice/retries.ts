import { ATTEMPTS } from '../../attributes.ts';
import { duration } from '../show/format.ts';
import { figure } from '../summarise/figures.ts';
import type { Step } from '../summarise/steps.ts';
import { type AdviceKind, authorOf } from './kind.ts';

/** Attempts failed, and the user waited for them and for the back-off. */
export const retries: AdviceKind = {
  id: 'retries',
  find(waiting) {
    const { phases, steps, gainOf } = waiting;
    const retryMs = phases.retry;
    if (!retryMs) return [];
    const onPath = steps.filter(({ waitedMs }) => waitedMs > 0);
    const failed = onPath.filter(isInFailure);
    const retried = onPath.filter((step) => step.call && !isInFailure(step) && (figure(step.call, ATTEMPTS) ?? 1) > 1);
    const name = (failed.at(-1) ?? retried[0])?.name ?? authorOf(waiting);
    // What the failed steps do not account for was spent inside the calls that retried, or else between steps.
    const restMs = Math.max(retryMs - waitedBy(failed), 0);
    const cuts = new Map(retried.map((step) => [step, (restMs * step.waitedMs) / waitedBy(retried)]));
    const gainMs = gainOf?.((step) => (isInFailure(step) ? Infinity : (cuts.get(step) ?? 0)));
    const savingMs = gainMs === undefined ? undefined : Math.min(gainMs + (retried.length ? 0 : restMs), retryMs);
    return [{ name, cause: '', amount: retryMs, savingMs, atMostMs: retryMs }];
  },
  words: ({ name, amount }) => ({
    seen: `Failed attempts of ${name} and their back-off took ${duration(amount)}`,
    change: 'Mend what fails, such as a rate limit, or fall back to another model at once.',
  }),
};

function isInFailure(step: Step): boolean {
  for (let outer: Step | undefined = step; outer; outer = outer.parent) if (outer.hasFailed) return true;
  return false;
}

function waitedBy(steps: readonly Step[]): number {
  return steps.reduce((sum, { waitedMs }) => sum + waitedMs, 0);
}
