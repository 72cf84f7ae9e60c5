import type { CohortName } from './wait.ts';
import { type Culprit, culpritKey, type Waiting } from './waiting.ts';

/** Means over all the requests that could be blamed, so that each column adds up to their wait. */
export interface Blame extends Culprit {
  meanMs: number;
  /** The mean gain if it took no time, with parallel work allowed for. */
  savingMs: number;
  /** Null where no request of that kind waited on it. */
  typicalMs: number | null;
  slowMs: number | null;
  /** How many waited on it. */
  requests: number;
}

export interface BlameChange extends Culprit {
  /** Null where that group never waited on it. */
  baselineMs: number | null;
  meanMs: number | null;
  differenceMs: number;
}

type Sums = Record<'all' | CohortName, number>;

/** Adds up the requests' shares, name by name. */
export class BlameTally {
  readonly #requests: Sums = { all: 0, typical: 0, slow: 0 };
  readonly #byKey = new Map<string, { culprit: Culprit; waitedMs: Sums; savingMs: number; requests: number }>();

  get requests(): number {
    return this.#requests.all;
  }

  add({ shares }: Waiting, cohorts: readonly CohortName[]): void {
    if (!shares) return;
    const columns = ['all', ...cohorts] as const;
    for (const column of columns) this.#requests[column]++;
    for (const share of shares) {
      const key = culpritKey(share);
      const sums = this.#byKey.get(key) ?? {
        culprit: culpritIn(share),
        waitedMs: { all: 0, typical: 0, slow: 0 },
        savingMs: 0,
        requests: 0,
      };
      this.#byKey.set(key, sums);
      for (const column of columns) sums.waitedMs[column] += share.waitedMs;
      sums.savingMs += share.savingMs;
      sums.requests++;
    }
  }

  /** Largest first. */
  result(): Blame[] {
    const { all, typical, slow } = this.#requests;
    return [...this.#byKey.values()]
      .map(({ culprit, waitedMs, savingMs, requests }) => ({
        ...culprit,
        meanMs: waitedMs.all / all,
        savingMs: savingMs / all,
        typicalMs: waitedMs.typical / typical || null,
        slowMs: waitedMs.slow / slow || null,
        requests,
      }))
      .sort((a, b) => b.meanMs - a.meanMs);
  }
}

/** The largest rise first. Empty unless both groups could be blamed. */
export function blameChanges(ours: readonly Blame[], theirs: readonly Blame[]): BlameChange[] {
  if (ours.length === 0 || theirs.length === 0) return [];
  const byKey = (blames: readonly Blame[]) => new Map(blames.map((blame) => [culpritKey(blame), blame]));
  const [now, before] = [byKey(ours), byKey(theirs)];
  return [...new Map([...before, ...now])]
    .map(([key, blame]) => {
      const [meanMs, baselineMs] = [now.get(key)?.meanMs ?? null, before.get(key)?.meanMs ?? null];
      return { ...culpritIn(blame), baselineMs, meanMs, differenceMs: (meanMs ?? 0) - (baselineMs ?? 0) };
    })
    .sort((a, b) => b.differenceMs - a.differenceMs);
}

function culpritIn({ name, kind, node, isAnswer }: Culprit): Culprit {
  return { name, kind, node, isAnswer };
}
