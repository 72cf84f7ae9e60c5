import type { Tokenizer } from './character-costs.ts';

/** How a family of models turns a request into tokens. Numbers are tokens; docs/estimator.md gives their sources. */
export interface Billing {
  tokenizer: Tokenizer;
  /** The start of the conversation, and the opening of the reply. */
  perRequest: number;
  perMessage: number;
  perToolCall: number;
  perToolResult: number;
  /** OpenAI writes several calls in one message as a single call to a wrapper tool. */
  parallelCallsWrapper?: number;
  /** How the model is shown tool schemas: as type declarations, or as JSON with spaces. */
  toolStyle: 'typescript' | 'json';
  perTool: number;
  /** The provider's instructions on using tools. */
  toolPreamble: number;
  /** The same, when the request forces a tool call. */
  forcedToolPreamble?: number;
  /** The same, through OpenAI's Responses API. */
  responsesToolPreamble?: number;
  /** Absent where a response schema only constrains decoding and is not shown to the model. */
  responseSchemaPreamble?: number;
  thinkingPreamble?: number;
  /** Which thinking blocks are billed when they are sent back. Absent: none. */
  billedThinking?: 'turn' | 'all';
}

const O200K: Tokenizer = { latinScale: 1, otherScriptsScale: 1, splitsDigits: false };
const CL100K: Tokenizer = { latinScale: 1, otherScriptsScale: 1.6, splitsDigits: false };
const SINGLE_DIGITS: Tokenizer = { latinScale: 1, otherScriptsScale: 1, splitsDigits: true };
const CLAUDE: Tokenizer = { latinScale: 1.13, otherScriptsScale: 1.6, splitsDigits: false };
const CLAUDE_SINCE_4_7: Tokenizer = { ...CLAUDE, latinScale: 1.35 };

const GPT: Billing = {
  tokenizer: O200K,
  perRequest: 3,
  perMessage: 4,
  perToolCall: 3,
  perToolResult: 3,
  parallelCallsWrapper: 16,
  toolStyle: 'typescript',
  perTool: 6,
  toolPreamble: 14,
  responseSchemaPreamble: 10,
};
const GPT_BEFORE_4O: Billing = { ...GPT, tokenizer: CL100K };
const GPT_REASONING: Billing = { ...GPT, perRequest: 2, perToolCall: 7, perToolResult: 6 };
const GPT_5: Billing = { ...GPT_REASONING, toolPreamble: 96, responsesToolPreamble: GPT.toolPreamble };

const GEMINI: Billing = {
  tokenizer: SINGLE_DIGITS,
  perRequest: 0,
  perMessage: 1,
  perToolCall: 8,
  perToolResult: 14,
  toolStyle: 'typescript',
  perTool: 20,
  toolPreamble: 0,
};

/** ChatML with tools as JSON in the system message, as in Qwen's template. Other open models are alike. */
const OPEN_MODEL: Billing = {
  tokenizer: O200K,
  perRequest: 3,
  perMessage: 5,
  perToolCall: 13,
  perToolResult: 4,
  toolStyle: 'json',
  perTool: 24,
  toolPreamble: 80,
};
const QWEN: Billing = { ...OPEN_MODEL, tokenizer: SINGLE_DIGITS };
const MISTRAL: Billing = { ...QWEN, perRequest: 1, perMessage: 2, perToolCall: 2, perToolResult: 2, toolPreamble: 2 };

function claude(toolPreamble: number, forcedToolPreamble: number, rest?: Partial<Billing>): Billing {
  return {
    tokenizer: CLAUDE,
    perRequest: 4,
    perMessage: 3,
    perToolCall: 33,
    perToolResult: 12,
    toolStyle: 'json',
    perTool: 18,
    toolPreamble,
    forcedToolPreamble,
    responseSchemaPreamble: 135,
    thinkingPreamble: 29,
    billedThinking: 'turn',
    ...rest,
  };
}
const SINCE_4_7: Partial<Billing> = { tokenizer: CLAUDE_SINCE_4_7, billedThinking: 'all' };
const NEWEST_CLAUDE = claude(354, 474, SINCE_4_7);

/** The first match wins. Claude's two figures are those that Anthropic publishes for each model. */
const BY_MODEL: readonly (readonly [RegExp, Billing])[] = [
  [/claude-3-opus/, claude(530, 281)],
  [/claude-3-sonnet/, claude(159, 235)],
  [/claude-3(-5)?-haiku/, claude(264, 340)],
  [/claude-3-5-sonnet.20240620/, claude(294, 261)],
  [/claude-(opus-4-[56]|sonnet-4-6)/, claude(497, 589, { billedThinking: 'all' })],
  [/claude-(\w+-4-5|4-5)/, claude(496, 588)],
  [/claude-opus-4-7/, claude(675, 804, SINCE_4_7)],
  [/claude-opus-4-8/, claude(290, 410, SINCE_4_7)],
  [/claude-([2-4]|instant|\w+-4)/, claude(313, 315)],
  [/claude/, NEWEST_CLAUDE],
  [/gpt-(3|4(-turbo|-32k|-\d{4}|$))/, GPT_BEFORE_4O],
  [/gpt-([5-9]|oss)/, GPT_5],
  [/(^|[/:])o\d/, GPT_REASONING],
  [/gemini|gemma/, GEMINI],
  [/qwen|qwq/, QWEN],
  [/m(i[sx]|agis|inis)tral|(code|dev)stral/, MISTRAL],
  [/llama|deepseek|glm|kimi/, OPEN_MODEL],
];

const BY_PROVIDER: readonly (readonly [RegExp, Billing])[] = [
  [/anthropic/, NEWEST_CLAUDE],
  [/google/, GEMINI],
  [/mistral/, MISTRAL],
  [/ollama/, OPEN_MODEL],
];

const MAX_REMEMBERED = 256;

/** An app uses few names, so each is matched once. */
function matcher(rules: readonly (readonly [RegExp, Billing])[]): (name: string | undefined) => Billing | null {
  const known = new Map<string, Billing | null>();
  return (name) => {
    if (typeof name !== 'string') return null;
    let billing = known.get(name);
    if (billing === undefined) {
      // Gateways write `claude-sonnet-4.5` for `claude-sonnet-4-5`.
      const spelling = name.toLowerCase().replaceAll('.', '-');
      billing = rules.find(([pattern]) => pattern.test(spelling))?.[1] ?? null;
      if (known.size >= MAX_REMEMBERED) known.clear();
      known.set(name, billing);
    }
    return billing;
  };
}
const byModel = matcher(BY_MODEL);
const byProvider = matcher(BY_PROVIDER);

/** The model's name comes first, because one adapter can reach any vendor's model through a compatible API. */
export function billingFor(model: string | undefined, provider: string | undefined): Billing {
  return byModel(model) ?? byProvider(provider) ?? GPT;
}
