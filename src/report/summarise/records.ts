import {
  ATTEMPTS,
  CHUNKS,
  CLIENT,
  DROPPED_RUNS,
  FLOW,
  GEN_AI_USAGE,
  GROWTH,
  IMAGE_USAGE,
  LLM_USAGE,
  MARK,
  PREFIX,
  TIME,
  TOKEN_PART,
  TOKENS,
  USAGE,
  WAIT,
  WAITED,
  WAITED_MS,
} from '../../attributes.ts';
import type { Outcome } from '../span.ts';
import type { Basis } from './basis.ts';
import type { Row } from './figures.ts';

/** What a request and its model calls have in common. A client's retries can share it too. */
export interface Owner {
  traceId: string;
  service: string;
  requestId: string | undefined;
  /** In order of start, once joined. */
  requests: RequestRecord[] | undefined;
}

export interface SpanRecord extends Row {
  owner: Owner;
  spanId: string;
}

export interface RequestRecord extends SpanRecord {
  name: string;
  outcome: Outcome;
  errorType: string | undefined;
  selectedBy: string | undefined;
  usefulChecked: boolean;
  growthSource: string | undefined;
  conversationId: string | undefined;
  environment: Environment;
  /** One object for all the requests that were measured alike. */
  basis: Basis;
  route: string | undefined;
  /** The value of `--by`. */
  value: string | undefined;
  answerSpanId: string | undefined;
  /** The node that gave the answer, or else its model. */
  author: string | undefined;
  /** By `spanKey`, the shares of its wait that their spans do not carry. */
  earlyShares: ReadonlyMap<number, number> | undefined;
  /** The calls form a chain, as an array for each request would take more memory than the calls themselves. */
  lastCall: CallRecord | undefined;
  page: PageRecord | undefined;
}

export interface ModelName {
  provider: string | undefined;
  requested: string | undefined;
  responded: string | undefined;
}

export interface CallRecord extends SpanRecord {
  /** One object for all the calls of a model. */
  model: ModelName;
  /** The value of `--by`, for a request that lacks it. */
  value: string | undefined;
  previous: CallRecord | undefined;
}

export interface PageRecord extends SpanRecord {
  requestId: string | undefined;
  parentId: string | undefined;
  hidden: boolean;
  /** How many requests of one service it waited for. */
  requests: number;
}

/** Latest first. */
export function callsOf(request: RequestRecord): CallRecord[] {
  const calls: CallRecord[] = [];
  for (let call = request.lastCall; call; call = call.previous) calls.push(call);
  return calls;
}

/** A call outside any request is its own answer. */
export function answerCallOf({ lastCall, answerSpanId, spanId }: RequestRecord): CallRecord | undefined {
  let call = lastCall;
  while (call && call.spanId !== (answerSpanId ?? spanId)) call = call.previous;
  return call;
}

export type Environment = Readonly<Record<string, string>>;

/** Figures that are no attribute. */
export const START_US = 'start';
export const TOTAL_MS = 'total';
/** 1 where the response was compressed. */
export const IS_COMPRESSED = 'compressed';
/** 1 for a call that a cache of the application's answered, or that failed before any chunk. */
export const UNBILLED = 'unbilled';
/** An index into `PREFIX_PARTS`. */
export const CHANGED_IN = 'changed in';
export const PREFIX_PARTS = ['tools', 'system'] as const;

export const REQUEST_FIGURES: ReadonlySet<string> = new Set([
  ...[MARK.chunk, MARK.visible, MARK.answer, MARK.useful].map((mark) => mark.attribute),
  ...[WAIT, FLOW, USAGE, LLM_USAGE, IMAGE_USAGE].flatMap((names) => Object.values(names)),
  TIME.frameworkShare,
  GROWTH.ratio,
  GROWTH.tokens,
  DROPPED_RUNS,
  CHUNKS,
  WAITED_MS,
  WAITED.outside,
]);

export const CALL_FIGURES: ReadonlySet<string> = new Set([
  ...Object.values(TOKEN_PART),
  ...Object.values(GEN_AI_USAGE),
  TOKENS.toolsUnfiltered,
  TOKENS.unattributed,
  ...[MARK.chunk, MARK.reasoning, MARK.toolCall].map((mark) => mark.attribute),
  ATTEMPTS,
  FLOW.stallMs,
  PREFIX.stableTokens,
]);

export const PAGE_FIGURES: ReadonlySet<string> = new Set([CLIENT.received, CLIENT.dom, CLIENT.paint]);

/** An allow-list: a resource also holds the command line and the user's name, and reports get shared. */
export const ENVIRONMENT_ATTRIBUTES = [
  'deployment.environment.name',
  'deployment.environment',
  'service.version',
  'cloud.region',
  'host.name',
  'host.arch',
  'os.type',
  'process.runtime.name',
  'process.runtime.version',
] as const;
