import { ATTEMPTS, GEN_AI_USAGE, MARK } from '../../attributes.ts';
import { groupByKey } from '../group-by-key.ts';
import { figure, type Row, totalOf } from './figures.ts';
import { nearestRank, sampleOf } from './percentiles.ts';
import { type CallRecord, CHANGED_IN, PREFIX_PARTS } from './records.ts';

export type PrefixPart = (typeof PREFIX_PARTS)[number];

export interface Cache {
  /** Cached over all input tokens, for the `calls` that reported both. */
  hitRate: number | null;
  calls: number;
  /** How many calls differed from the one before in each part of the prefix. */
  changedIn: Record<PrefixPart, number>;
}

/** The usual time to the first chunk of a call like this one whose prompt was cached. Undefined with too few of those. */
export type CachedChunkMs = (model: string, call: Row) => number | undefined;

const MIN_CACHED_CALLS = 5;
/** Prompts count as alike in size within steps of this factor. */
const SIZE_STEP = 1.25;

export function changedPartOf(call: Row): PrefixPart | undefined {
  return PREFIX_PARTS[figure(call, CHANGED_IN) ?? -1];
}

export function cacheOf(calls: readonly CallRecord[]): Cache {
  const reporting = calls.filter((call) => cachedShareOf(call) !== undefined);
  const sum = (name: string) => totalOf(reporting, (call) => figure(call, name)).sum ?? 0;
  const changed = (part: PrefixPart) => calls.filter((call) => changedPartOf(call) === part).length;
  return {
    hitRate: reporting.length ? sum(GEN_AI_USAGE.cacheRead) / sum(GEN_AI_USAGE.input) : null,
    calls: reporting.length,
    changedIn: { tools: changed('tools'), system: changed('system') },
  };
}

export function cachedChunkTimes(calls: readonly CallRecord[]): CachedChunkMs {
  const likeness = (model: string | undefined, call: Row) =>
    `${Math.round(Math.log(figure(call, GEN_AI_USAGE.input) ?? 0) / Math.log(SIZE_STEP))} ${model}`;
  const hits = calls.filter((call) => (cachedShareOf(call) ?? 0) >= 0.5);
  const medians = new Map<string, number | null>();
  for (const [key, alike] of groupByKey(hits, (call) => likeness(call.model.requested, call))) {
    const sample = sampleOf(alike, firstChunkMsOf);
    if (sample.length >= MIN_CACHED_CALLS) medians.set(key, nearestRank(sample, 50));
  }
  return (model, call) => medians.get(likeness(model, call)) ?? undefined;
}

/** Undefined for a call that was retried, whose time says nothing of its prompt. */
export function firstChunkMsOf(call: Row): number | undefined {
  return (figure(call, ATTEMPTS) ?? 1) > 1 ? undefined : figure(call, MARK.chunk.attribute);
}

function cachedShareOf(call: Row): number | undefined {
  const [input, cached] = [figure(call, GEN_AI_USAGE.input), figure(call, GEN_AI_USAGE.cacheRead)];
  return input && cached !== undefined ? cached / input : undefined;
}
