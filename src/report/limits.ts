/** docs/command.md states each of these. */
export const LIMITS = {
  /** Characters in one line, one JSON document or one reply of Jaeger's. Each is parsed in memory. */
  documentLength: 256 * 1024 * 1024,
  /** Request, model and page spans in one report. Other spans are not kept. */
  keptSpans: 2_000_000,
  /** Spans below requests whose place in the tree is kept, for the blame. */
  linkedSpans: 5_000_000,
  /** Distinct values of `--by`. */
  groups: 100,
  /** Traces in one reply of Jaeger's. */
  pageSize: 10_000,
  jaegerTimeoutMs: 60_000,
  /** Traces that carry the request id given to `explain`. */
  explainedTraces: 20,
  explainedSpans: 100_000,
  /** Past these two, `explain` says how many it left out. */
  explainedRequests: 20,
  waterfallRows: 300,
} as const;
