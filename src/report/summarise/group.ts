import { type Phase, STATUSES, type Status, TIME } from '../../attributes.ts';
import type { Outcome } from '../span.ts';
import { type Measured, measuredOf } from './basis.ts';
import { type Comparison, isNeverUseful, wasCheckedToTheEnd } from './compare.ts';
import { figure, present } from './figures.ts';
import { type Growth, growthOf } from './growth.ts';
import { isGuess, isUnobserved, mapValues, PAGE_MARKS, type ReadMs, SERVER_MARKS } from './marks.ts';
import type { ObjectiveResult } from './objective.ts';
import { curveOf, type Percentiles, percentilesOf, sampleOf } from './percentiles.ts';
import { ENVIRONMENT_ATTRIBUTES, type RequestRecord, TOTAL_MS } from './records.ts';
import { type Route, routesOf } from './routes.ts';
import { type Tokens, tokensOf, type Usages, usagesOf } from './tokens.ts';
import { byAnswerTime, largestFirst, phasesFrom, type Wait, waitOf } from './wait.ts';

export type ServerMark = keyof typeof SERVER_MARKS;

export interface SlowRequest {
  traceId: string;
  requestId: string | null;
  name: string;
  answerMs: number | null;
  totalMs: number | null;
  largestPhase: Phase | null;
  link: string | null;
}

export interface Measures extends Record<ServerMark, Percentiles> {
  requests: number;
  statuses: Record<Status, number> & { unknown?: number };
  /** Requests whose answer call was a guess. Their marks are in `guessedAnswerMs` alone. */
  guessed: number;
  /** Requests that gave an answer whose mark could not be observed. */
  unobserved: number;
  measured: Measured[];
  routes: Route[];
  /** Of the requests that had an `isUseful` and ran to their end. */
  useful: { checked: number; never: number };
  page: (Record<keyof typeof PAGE_MARKS, Percentiles> & { requests: number; hidden: number }) | null;
  wait: Wait | null;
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

const SLOWEST_LISTED = 5;

export function measure(requests: readonly RequestRecord[], jaegerUi: string | undefined): Measures {
  const percentiles = (read: ReadMs) => percentilesOf(sampleOf(requests, read));
  const samples = mapValues(SERVER_MARKS, (read: ReadMs) => sampleOf(requests, read));
  const pages = present(requests, (request) => request.page);
  const hidden = pages.filter((page) => page.hidden).length;
  const ranked = byAnswerTime(requests);
  const slowest = ranked.slice(-SLOWEST_LISTED).reverse();
  return {
    requests: requests.length,
    statuses: countOutcomes(requests),
    guessed: requests.filter(isGuess).length,
    unobserved: requests.filter(isUnobserved).length,
    measured: measuredOf(requests),
    routes: routesOf(requests),
    useful: { checked: requests.filter(wasCheckedToTheEnd).length, never: requests.filter(isNeverUseful).length },
    ...mapValues(samples, percentilesOf),
    page: pages.length ? { requests: pages.length, hidden, ...mapValues(PAGE_MARKS, percentiles) } : null,
    wait: waitOf(ranked),
    frameworkShare: percentiles((request) => figure(request, TIME.frameworkShare)),
    tokens: tokensOf(requests),
    usage: usagesOf(requests),
    growth: growthOf(requests),
    slowest: slowest.map((request) => slowRequestOf(request, jaegerUi)),
    environment: environmentOf(requests),
    curves: mapValues(samples, curveOf),
  };
}

export function traceLink(jaegerUi: string | undefined, traceId: string): string | null {
  return jaegerUi ? `${jaegerUi}/trace/${encodeURIComponent(traceId)}` : null;
}

function countOutcomes(requests: readonly RequestRecord[]): Measures['statuses'] {
  const counts: Partial<Record<Outcome, number>> = Object.fromEntries(STATUSES.map((status) => [status, 0]));
  for (const { outcome } of requests) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts as Measures['statuses'];
}

function slowRequestOf(request: RequestRecord, jaegerUi: string | undefined): SlowRequest {
  const { traceId, requestId = null } = request.owner;
  return {
    traceId,
    requestId,
    name: request.name,
    answerMs: SERVER_MARKS.answerMs(request) ?? null,
    totalMs: figure(request, TOTAL_MS) ?? null,
    largestPhase: largestFirst(phasesFrom((name) => figure(request, name)))[0]?.[0] ?? null,
    link: traceLink(jaegerUi, traceId),
  };
}

function environmentOf(requests: readonly RequestRecord[]): Record<string, string[]> {
  const distinct = [...new Set(requests.map((request) => request.environment))];
  const valuesOf = (name: string) => [...new Set(present(distinct, (environment) => environment[name]))].sort();
  const entries = ENVIRONMENT_ATTRIBUTES.map((name) => [name, valuesOf(name)] as const);
  return Object.fromEntries(entries.filter(([, values]) => values.length));
}
