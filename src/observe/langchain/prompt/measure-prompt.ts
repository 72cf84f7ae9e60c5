import { billingFor } from '../../../derive/tokens/billing.ts';
import { takeRetrieved } from '../../../derive/tokens/take-retrieved.ts';
import { type CountTokens, countTally, newTally, type Tally } from '../../../derive/tokens/tally.ts';
import { tallyMessages } from './tally-messages.ts';
import { tallyParams } from './tally-params.ts';
import { tallySentTools, tallyTools } from './tally-tools.ts';

export type { CountTokens };

/** Estimated tokens. With the provider's framing included, they add up to an estimate of the billed input. */
export interface PromptParts {
  /** System and developer messages. */
  system: number;
  /** Tool schemas, and the provider's instructions on using them. */
  tools: number;
  /** Turns before the latest user message. */
  history: number;
  /** Retrieved text that is in the prompt. It is taken out of the part that holds it. */
  retrieved: number;
  /** The rest: the latest user message, this turn's tool calls and results, and a response schema. */
  context: number;
}

export interface Target {
  model?: string | undefined;
  /** LangChain's `ls_provider`. */
  provider?: string | undefined;
  /** LangChain's `invocation_params`. */
  params?: Record<string, unknown> | undefined;
  /** The tools that the application bound, for an adapter whose parameters leave them out. */
  boundTools?: unknown;
}

export interface Prompt extends Target {
  messages: readonly unknown[];
  /** The tally of the tools in `params`, where the caller has made it already. */
  tools?: Tally | undefined;
  /** Texts to look for. A function gives them in rounds, and may ask how much of the prompt is still unexplained. */
  retrieved?: readonly string[] | ((unexplained: () => number) => Iterable<readonly string[]>) | undefined;
}

/** Throws if `countTokens` throws or returns no count. */
export function measurePrompt(prompt: Prompt, countTokens?: CountTokens): PromptParts {
  const { messages, params, model, provider, retrieved } = prompt;
  const billing = billingFor(model, provider);
  const tallies = tallyMessages(messages, billing);
  if (params) tallyParams(tallies, params, billing);

  const { system, history, context } = tallies;
  const parts = [system, history, context];
  const found = newTally();
  const unexplained = (): number =>
    parts.reduce((sum, { texts }) => texts.reduce((all, text) => all + text.trim().length, sum), 0);
  for (const texts of typeof retrieved === 'function' ? retrieved(unexplained) : [retrieved ?? []]) {
    if (texts.length > 0) found.texts = found.texts.concat(takeRetrieved(parts, texts).texts);
  }
  const counter = { tokenizer: billing.tokenizer, model, countTokens };
  return {
    system: countTally(system, counter),
    tools: countTally(prompt.tools ?? tallySentTools(prompt, billing), counter),
    history: countTally(history, counter),
    retrieved: countTally(found, counter),
    context: countTally(context, counter),
  };
}

/**
 * What `tools` would cost in a call to `target`. Give the call's `params` to compare with its `tools` part: the
 * provider's preamble depends on `tool_choice` and on which of OpenAI's APIs is used.
 */
export function measureTools(tools: readonly unknown[], target: Target, countTokens?: CountTokens): number {
  const { model, provider, params } = target;
  const billing = billingFor(model, provider);
  return countTally(tallyTools(tools, params, billing), { tokenizer: billing.tokenizer, model, countTokens });
}
