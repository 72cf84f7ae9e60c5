import type { Tokenizer } from './character-costs.ts';
import { estimateTexts } from './estimate-texts.ts';

/** A real tokenizer: the number of tokens in `text` for `model`. */
export type CountTokens = (text: string, model: string | undefined) => number;

/** One part of a prompt before it is counted. */
export interface Tally {
  texts: string[];
  /** Tokens that the provider puts around the texts: roles, separators, JSON punctuation, preambles. */
  framing: number;
}

export interface Counter {
  tokenizer: Tokenizer;
  model: string | undefined;
  countTokens: CountTokens | undefined;
}

export const newTally = (framing = 0): Tally => ({ texts: [], framing });

/** Adds `text` if it is text, and with it the tokens that would frame it. */
export function addText(tally: Tally, text: unknown, framing = 0): void {
  if (typeof text !== 'string' || text === '') return;
  tally.texts.push(text);
  tally.framing += framing;
}

export function countTally({ texts, framing }: Tally, { tokenizer, model, countTokens }: Counter): number {
  if (texts.length === 0) return Math.round(framing);
  if (!countTokens) return Math.round(framing + estimateTexts(texts, tokenizer));

  let tokens = framing;
  for (const text of texts) {
    const count = countTokens(text, model);
    if (!Number.isFinite(count) || count < 0) throw new TypeError('countTokens must return a finite number, 0 or more');
    tokens += count;
  }
  return Math.round(tokens);
}
