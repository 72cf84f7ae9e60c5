import { NODE } from '../../attributes.ts';
import { groupByKey } from '../group-by-key.ts';
import { pageOf } from '../outside-server.ts';
import { firstWhere } from './bisect.ts';
import { type Collector, inWindow, type Selection } from './collector.ts';
import { figure, type Row } from './figures.ts';
import { answerCallOf, type PageRecord, type RequestRecord, type SpanRecord, START_US } from './records.ts';
import type { SpanTree } from './span-tree.ts';
import { stepsOf } from './steps.ts';

export interface Joined {
  /** In order of start. */
  requests: RequestRecord[];
  callsWithoutRequest: number;
  pagesWithoutRequest: number;
}

export function startOf(row: Row): number {
  return figure(row, START_US) ?? 0;
}

/** Gives each request its model calls, its page, and its value of `--by` where only a call has that. */
export function join(collector: Collector, selection: Selection): Joined {
  const [requests, pages] = [distinct(collector.requests), distinct(collector.pages)];
  const callsWithoutRequest = joinCalls(requests, collector, selection);
  const isByNode = selection.by === 'node' || selection.by === NODE;
  for (const request of selection.by === undefined ? [] : requests) {
    request.value ??= valueFromCall(request) ?? (isByNode ? nodeOf(request, collector.tree) : undefined);
  }
  const unjoined = joinPages(requests, pages).filter((page) => inWindow(selection, startOf(page)));
  // With one service chosen, the other pages may well have requests.
  return { requests, callsWithoutRequest, pagesWithoutRequest: selection.service === undefined ? unjoined.length : 0 };
}

/**
 * Drops repeated deliveries by sorting, which takes less memory than a set of every id. The
 * result is in order of start whatever the order of arrival, so that every source gives the same sums.
 */
function distinct<Kept extends SpanRecord>(records: Kept[]): Kept[] {
  const order = (a: string, b: string) => (a < b ? -1 : Number(a > b));
  const byIds = (a: Kept, b: Kept) => order(a.spanId, b.spanId) || order(a.owner.traceId, b.owner.traceId);
  return records
    .sort(byIds)
    .filter((record, index) => index === 0 || byIds(record, records[index - 1] as Kept) !== 0)
    .sort((a, b) => startOf(a) - startOf(b));
}

function joinCalls(requests: readonly RequestRecord[], { calls, excluded }: Collector, selection: Selection): number {
  for (const request of requests) {
    if (request.owner.requests) request.owner.requests.push(request);
    else request.owner.requests = [request];
  }
  let orphans = 0;
  for (const call of distinct(calls)) {
    const candidates = call.owner.requests ?? [];
    const isShared = candidates.length > 1 || excluded.has(call.owner);
    // A client's retries share an id and follow each other.
    const request = isShared ? lastStartedBy(candidates, startOf(call)) : candidates[0];
    if (request) {
      call.previous = request.lastCall;
      request.lastCall = call;
    } else if (!isShared && inWindow(selection, startOf(call))) {
      orphans++;
    }
  }
  return orphans;
}

/** By bisection: a batch job can have thousands of requests in one trace under one id. */
function lastStartedBy(requests: readonly RequestRecord[], timeUs: number): RequestRecord | undefined {
  return requests[firstWhere(requests.length, (index) => startOf(requests[index] as RequestRecord) > timeUs) - 1];
}

/**
 * A request that failed has no answer call, and counts against the call it ended in. Otherwise
 * `--by model` would show every model without errors.
 */
function valueFromCall(request: RequestRecord): string | undefined {
  const { answerSpanId, outcome, lastCall } = request;
  if (answerSpanId !== undefined) return answerCallOf(request)?.value;
  return outcome === 'completed' ? undefined : lastCall?.value;
}

/** The answer's node or, for a request that did not complete, the node that failed or else the one that it ended in. */
function nodeOf(request: RequestRecord, tree: SpanTree): string | undefined {
  const steps = stepsOf(request, tree).sort((a, b) => a.startMs - b.startMs);
  const answer = steps.find(({ isAnswer }) => isAnswer);
  if (answer || request.outcome === 'completed') return answer?.node;
  const inNodes = steps.filter(({ node }) => node !== undefined);
  return (inNodes.findLast(({ hasFailed }) => hasFailed) ?? inNodes.at(-1))?.node;
}

/** Returns the pages that have no request. */
function joinPages(requests: readonly RequestRecord[], pages: readonly PageRecord[]): PageRecord[] {
  const pagesByTrace = groupByKey(pages, (page) => page.owner.traceId);
  const requestsByPage = groupByKey(requests, ({ owner }) =>
    pageOf(owner.requestId, pagesByTrace.get(owner.traceId) ?? []),
  );
  for (const page of pages) {
    for (const served of groupByKey(requestsByPage.get(page) ?? [], (request) => request.owner.service).values()) {
      // One wait counts once in each service, with the last request that it waited for.
      (served.at(-1) as RequestRecord).page = { ...page, requests: served.length };
    }
  }
  return pages.filter((page) => !requestsByPage.has(page));
}
