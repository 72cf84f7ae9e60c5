import { totalOf } from '../derive/tokens/totals.ts';
import { type CountTokens, measurePrompt, type PromptParts } from '../observe/langchain/prompt/measure-prompt.ts';
import { repeatedTokens } from '../observe/langchain/prompt/repeated-tokens.ts';
import { retrievedTexts } from '../observe/langchain/prompt/retrieved-texts.ts';
import { toolSchemas } from '../observe/langchain/prompt/tool-schemas.ts';

export interface EstimatePromptOptions {
  /** LangChain tools, or schemas in a provider's format. */
  tools?: readonly unknown[] | undefined;
  /** The model's name. It decides how messages and tools are billed. */
  model?: string | undefined;
  /** What a retriever, a vector search or a database returned. Only what is in the prompt counts. */
  retrieved?: unknown;
  /** A real tokenizer, in place of the built-in estimate. */
  countTokens?: CountTokens | undefined;
}

export interface PromptEstimate {
  /** The sum of the parts: an estimate of the input that the provider will bill. */
  total: number;
  parts: PromptParts;
  /** Tokens in sentences or lines that the prompt already held once. They are included in the parts. */
  repeated: number;
}

/** What a chat model's `invoke` takes: messages, a string, or the value of a prompt template. */
export type PromptInput = readonly unknown[] | string | { toChatMessages(): readonly unknown[] };

/** Estimates a prompt's tokens before any call is made. */
export function estimatePrompt(input: PromptInput, options: EstimatePromptOptions = {}): PromptEstimate {
  const { tools = [], model, retrieved, countTokens } = options;
  const messages = toMessages(input);
  const params = { tools: toolSchemas(tools) };
  const parts = measurePrompt({ messages, params, model, retrieved: retrievedTexts(retrieved) }, countTokens);
  const total = totalOf(parts);
  return { total, parts, repeated: repeatedTokens(messages, model, countTokens) };
}

function toMessages(input: PromptInput): readonly unknown[] {
  if (typeof input === 'string') return [['human', input]];
  if ('toChatMessages' in input) return input.toChatMessages();
  // A chat model takes a bare string as a user's message.
  return input.map((message) => (typeof message === 'string' ? ['human', message] : message));
}
