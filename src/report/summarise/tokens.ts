import { GEN_AI_USAGE, IMAGE_USAGE, LLM_USAGE, TOKEN_PART, TOKENS, type TokenPart, USAGE } from '../../attributes.ts';
import { figure, type Row, totalOf } from './figures.ts';
import { mapValues } from './marks.ts';
import type { CallRecord, RequestRecord } from './records.ts';

/** The mean over the calls that have the figure. */
export interface PerCall {
  calls: number;
  mean: number | null;
}

/** Means over one set of calls, so that the parts and `unattributed` add up to the input. */
export interface Prompt {
  /** Those that have both parts and a reported input or, if none has, those that have either. */
  calls: number;
  estimated: Record<keyof typeof ESTIMATES, number | null>;
  reported: Record<keyof typeof GEN_AI_USAGE, number | null>;
}

const ESTIMATES = { ...TOKEN_PART, toolsUnfiltered: TOKENS.toolsUnfiltered, unattributed: TOKENS.unattributed };

export interface Tokens {
  calls: number;
  prompt: Prompt;
  estimated: Record<TokenPart | 'toolsUnfiltered' | 'unattributed', PerCall>;
  reported: Record<keyof typeof GEN_AI_USAGE, PerCall>;
}

/** Sums over requests. */
export interface Usage {
  input: number | null;
  /** How much of `input` is an estimate. */
  inputEstimated: number | null;
  output: number | null;
  /** This and `outputShare` cover only the calls that reported both counts. */
  inputOutputRatio: number | null;
  outputShare: number | null;
  requestsWithInput: number;
  requestsWithOutput: number;
}

export interface Usages {
  language: Usage;
  /** Null, like `both`, where no image was made. */
  image: (Usage & { imageTokens: number | null }) | null;
  both: Usage | null;
}

interface UsageNames {
  input: string;
  inputEstimated?: string;
  output: string;
  ratioInput: string;
  inputOutputRatio: string;
}

export function tokensOf(calls: readonly CallRecord[]): Tokens {
  const perCall = (name: string): PerCall => {
    const { count, mean } = totalOf(calls, (call) => figure(call, name));
    return { calls: count, mean };
  };
  return {
    calls: calls.length,
    prompt: promptOf(calls),
    estimated: mapValues(ESTIMATES, perCall),
    reported: mapValues(GEN_AI_USAGE, perCall),
  };
}

function promptOf(all: readonly CallRecord[]): Prompt {
  const having = (calls: readonly CallRecord[], name: string) => {
    const found = calls.filter((call) => figure(call, name) !== undefined);
    return found.length ? found : calls;
  };
  const calls = having(having(all, TOKEN_PART.context), GEN_AI_USAGE.input);
  // A call that reports no cached tokens adds none, so those are a share of the same input.
  const mean = (name: string) => {
    const { sum } = totalOf(calls, (call) => figure(call, name));
    return sum === null ? null : sum / calls.length;
  };
  const overOwnCalls = (name: string) => totalOf(calls, (call) => figure(call, name)).mean;
  return {
    calls: calls.length,
    estimated: { ...mapValues(ESTIMATES, mean), toolsUnfiltered: overOwnCalls(TOKENS.toolsUnfiltered) },
    reported: { ...mapValues(GEN_AI_USAGE, mean), output: overOwnCalls(GEN_AI_USAGE.output) },
  };
}

export function usagesOf(requests: readonly RequestRecord[]): Usages {
  // Only a request that made images splits its usage.
  const language = usageOf(requests, (request) => (madeImages(request) ? LLM_USAGE : USAGE));
  if (!requests.some(madeImages)) return { language, image: null, both: null };
  const imageTokens = totalOf(requests, (request) => figure(request, IMAGE_USAGE.imageTokens)).sum;
  const image = { ...usageOf(requests, () => IMAGE_USAGE), imageTokens };
  return { language, image, both: usageOf(requests, () => USAGE) };
}

const SPLIT_NAMES = [IMAGE_USAGE.input, IMAGE_USAGE.output, IMAGE_USAGE.imageTokens, LLM_USAGE.input];

function madeImages(request: Row): boolean {
  return SPLIT_NAMES.some((name) => figure(request, name) !== undefined);
}

function usageOf(requests: readonly Row[], namesOf: (request: Row) => UsageNames): Usage {
  const read = (request: Row, key: keyof UsageNames) => {
    const name = namesOf(request)[key];
    return name === undefined ? undefined : figure(request, name);
  };
  const total = (key: keyof UsageNames) => totalOf(requests, (request) => read(request, key));
  // Not `output`, which also counts calls that reported no input. Without a ratio, the output was 0.
  const ratioOutputOf = (request: Row) =>
    Math.round((read(request, 'ratioInput') ?? 0) / (read(request, 'inputOutputRatio') || Infinity));
  const [inputs, outputs] = [total('input'), total('output')];
  const ratioInput = total('ratioInput').sum;
  const ratioOutput = totalOf(requests, ratioOutputOf).sum ?? 0;
  return {
    input: inputs.sum,
    inputEstimated: total('inputEstimated').sum,
    output: outputs.sum,
    inputOutputRatio: ratioInput && ratioOutput ? ratioInput / ratioOutput : null,
    outputShare: ratioInput ? ratioOutput / (ratioInput + ratioOutput) : null,
    requestsWithInput: inputs.count,
    requestsWithOutput: outputs.count,
  };
}
