import { STATUSES, type Status, TIME } from '../../attributes.ts';
import { type Advice, AdviceTally } from '../advice/advise.ts';
import type { Outcome } from '../span.ts';
import { type Measured, measuredOf } from './basis.ts';
import { type Blame, BlameTally } from './blame.ts';
import { type Cache, type CachedChunkMs, cacheOf } from './cache.ts';
import { type Comparison, isNeverUseful, wasCheckedToTheEnd } from './compare.ts';
import { type Cost, costOf } from './cost.ts';
import { type Failure, failuresOf } from './failures.ts';
import { figure, present } from './figures.ts';
import { type Growth, growthOf } from './growth.ts';
import {
  isFrozen,
  isGuess,
  isUnobserved,
  mapValues,
  outputSpeedOf,
  PAGE_MARKS,
  type ReadMs,
  SERVER_MARKS,
} from './marks.ts';
import type { ObjectiveResult } from './objective.ts';
import { curveOf, type Percentiles, percentilesOf, sampleOf } from './percentiles.ts';
import type { PriceList } from './prices.ts';
import { callsOf, ENVIRONMENT_ATTRIBUTES, type RequestRecord } from './records.ts';
import { type Route, routesOf } from './routes.ts';
import { type SlowRequest, slowestOf } from './slowest.ts';
import type { SpanTree } from './span-tree.ts';
import { type Tokens, tokensOf, type Usages, usagesOf } from './tokens.ts';
import { byAnswerTime, cohortsAt, type Wait, waitOf } from './wait.ts';
import { waitingOf } from './waiting.ts';

export type ServerMark = keyof typeof SERVER_MARKS;

export interface Measures extends Record<ServerMark, Percentiles> {
  requests: number;
  statuses: Record<Status, number> & { unknown?: number };
  failures: Failure[];
  /** Requests whose answer call was a guess. Their marks are in `guessedAnswerMs` alone. */
  guessed: number;
  /** Requests that gave an answer whose mark could not be observed. */
  unobserved: number;
  measured: Measured[];
  routes: Route[];
  /** Of the requests that had an `isUseful` and ran to their end. */
  useful: { checked: number; never: number };
  page: (Record<keyof typeof PAGE_MARKS, Percentiles> & { requests: number; hidden: number }) | null;
  /** Answers whose text stopped for `FREEZE_MS` or more. */
  frozen: number;
  outputTokensPerSecond: Percentiles;
  wait: Wait | null;
  /** The requests that `blame` covers. */
  blamed: number;
  blame: Blame[];
  advice: Advice[];
  cache: Cache;
  cost: Cost;
  frameworkShare: Percentiles;
  tokens: Tokens;
  usage: Usages;
  growth: Growth;
  slowest: SlowRequest[];
  environment: Record<string, string[]>;
  /** For the charts. */
  curves: Record<ServerMark, [number, number][]>;
}

export interface Group extends Measures {
  /** The value of `--by`, or without it the service. */
  key: string;
  service: string;
  comparison: Comparison | null;
  objectives: ObjectiveResult[];
}

/** What a group's figures need from beyond its own requests. */
export interface Surroundings {
  tree: SpanTree;
  prices: PriceList;
  cachedChunkMs: CachedChunkMs;
  jaegerUi: string | undefined;
}

export function measure(requests: readonly RequestRecord[], surroundings: Surroundings): Measures {
  const percentiles = (read: ReadMs) => percentilesOf(sampleOf(requests, read));
  const samples = mapValues(SERVER_MARKS, (read: ReadMs) => sampleOf(requests, read));
  const pages = present(requests, (request) => request.page);
  const hidden = pages.filter((page) => page.hidden).length;
  const ranked = byAnswerTime(requests);
  const calls = requests.flatMap(callsOf);
  return {
    requests: requests.length,
    statuses: countOutcomes(requests),
    failures: failuresOf(requests, surroundings.tree),
    guessed: requests.filter(isGuess).length,
    unobserved: requests.filter(isUnobserved).length,
    measured: measuredOf(requests),
    routes: routesOf(requests),
    useful: { checked: requests.filter(wasCheckedToTheEnd).length, never: requests.filter(isNeverUseful).length },
    ...mapValues(samples, percentilesOf),
    page: pages.length ? { requests: pages.length, hidden, ...mapValues(PAGE_MARKS, percentiles) } : null,
    frozen: requests.filter(isFrozen).length,
    outputTokensPerSecond: percentiles(outputSpeedOf),
    wait: waitOf(ranked),
    ...blameAndAdvice(ranked, surroundings),
    cache: cacheOf(calls),
    cost: costOf(calls, requests.length, surroundings.prices),
    frameworkShare: percentiles((request) => figure(request, TIME.frameworkShare)),
    tokens: tokensOf(calls),
    usage: usagesOf(requests),
    growth: growthOf(requests),
    slowest: slowestOf(requests, surroundings.jaegerUi),
    environment: environmentOf(requests),
    curves: mapValues(samples, curveOf),
  };
}

/** In one pass, so that only one request's steps are objects at a time. */
function blameAndAdvice(
  ranked: readonly RequestRecord[],
  { tree, cachedChunkMs }: Surroundings,
): Pick<Measures, 'blamed' | 'blame' | 'advice'> {
  const [blame, advice] = [new BlameTally(), new AdviceTally({ cachedChunkMs })];
  for (const [rank, request] of ranked.entries()) {
    const waiting = waitingOf(request, SERVER_MARKS.answerMs(request) as number, tree);
    blame.add(waiting, cohortsAt(rank, ranked.length));
    advice.add(waiting);
  }
  return { blamed: blame.requests, blame: blame.result(), advice: advice.result() };
}

function countOutcomes(requests: readonly RequestRecord[]): Measures['statuses'] {
  const counts: Partial<Record<Outcome, number>> = Object.fromEntries(STATUSES.map((status) => [status, 0]));
  for (const { outcome } of requests) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts as Measures['statuses'];
}

function environmentOf(requests: readonly RequestRecord[]): Record<string, string[]> {
  const distinct = [...new Set(requests.map((request) => request.environment))];
  const valuesOf = (name: string) => [...new Set(present(distinct, (environment) => environment[name]))].sort();
  const entries = ENVIRONMENT_ATTRIBUTES.map((name) => [name, valuesOf(name)] as const);
  return Object.fromEntries(entries.filter(([, values]) => values.length));
}
