import type { MeasuredAt, MeasuredFrom, Phase, SelectedBy, Status, TokenPart, TokenSource } from './attributes.ts';

/** What one request measured. Times are milliseconds from its start; what did not happen is `null`. */
export interface Stats {
  status: Status;
  errorName: string | null;
  measuredFrom: MeasuredFrom;
  measuredAt: MeasuredAt;
  /** The request's first token callback: what other tools call "first token". */
  firstCallbackMs: number | null;
  firstCallbackWasBlank: boolean | null;
  firstChunkMs: number | null;
  firstVisibleTextMs: number | null;
  firstAnswerTextMs: number | null;
  firstUsefulMs: number | null;
  /** The longest wait between two pieces of the answer's text. */
  stallMs: number | null;
  /** Of the answer's call, from reported counts. */
  outputTokensPerSecond: number | null;
  totalMs: number;
  /** Chunks handed to the consumer. */
  chunks: number;
  selectedBy: SelectedBy | null;
  /** Adds up to `firstAnswerTextMs`. A phase that took no time is left out. */
  wait: Partial<Record<Phase, number>> | null;
  time: TimeStats | null;
  tokens: TokenStats | null;
  calls: CallStats[];
  requestId: string;
  traceId: string | null;
}

export interface TimeStats {
  io: number;
  app: number;
  consumer: number;
  framework: number | null;
  frameworkShare: number | null;
  steps: Record<string, number>;
}

export interface UsageTotals {
  input: number | null;
  /** How much of `input` is an estimate. */
  inputEstimated: number | null;
  output: number | null;
  /** The input of the calls that reported output. */
  ratioInput: number | null;
  inputOutputRatio: number | null;
}

export interface TokenStats extends UsageTotals {
  /** Estimates, summed over the calls. */
  parts: Record<TokenPart, number> | null;
  /** Present where images were made too. */
  llm: UsageTotals | null;
  image: (UsageTotals & { imageTokens: number | null }) | null;
  growth: { ratio: number; tokens: number; source: TokenSource } | null;
}

/** One model call. `startMs` counts from the request's start, the other times from the call's. */
export interface CallStats {
  id: string;
  model: string | null;
  provider: string | null;
  node: string | null;
  /** `null`, like `totalMs`, for a call that was still running when the request ended. */
  status: Status | null;
  isAnswer: boolean;
  startMs: number;
  firstChunkMs: number | null;
  firstAnswerTextMs: number | null;
  stallMs: number | null;
  outputTokensPerSecond: number | null;
  totalMs: number | null;
  attempts: number | null;
  inputTokens: number | null;
  inputSource: TokenSource | null;
  outputTokens: number | null;
}
