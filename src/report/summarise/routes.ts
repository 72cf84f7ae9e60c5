import { groupByKey } from '../group-by-key.ts';
import { LIMITS } from '../limits.ts';
import { SERVER_MARKS } from './marks.ts';
import { type Percentiles, percentilesOf, sampleOf } from './percentiles.ts';
import type { RequestRecord } from './records.ts';

export interface Route {
  /** Null for the requests that have no `http.route`. */
  route: string | null;
  requests: number;
  errors: number;
  answerMs: Percentiles;
}

/** The busiest first. Empty where no request has a route. */
export function routesOf(requests: readonly RequestRecord[]): Route[] {
  if (requests.every(({ route }) => route === undefined)) return [];
  return [...groupByKey(requests, ({ route }) => route ?? null)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, LIMITS.groups)
    .map(([route, served]) => ({
      route,
      requests: served.length,
      errors: served.filter(({ outcome }) => outcome === 'error').length,
      answerMs: percentilesOf(sampleOf(served, SERVER_MARKS.answerMs)),
    }));
}
