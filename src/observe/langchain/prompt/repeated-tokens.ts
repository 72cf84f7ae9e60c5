import { billingFor } from '../../../derive/tokens/billing.ts';
import { type CountTokens, countTally, newTally } from '../../../derive/tokens/tally.ts';
import { tallyMessages } from './tally-messages.ts';

// A full stop inside a number or a name ends nothing. Tool results hold their line breaks as `\n`.
const BOUNDARY = /\n|\\n|[.!?؟।](?=\s|\\n|$)|[。！？]/g;
/** Shorter repeats, such as a closing brace or "Yes.", are not boilerplate that could be trimmed. */
const MIN_LENGTH = 8;

/** The tokens in sentences or lines that the messages already held once. */
export function repeatedTokens(
  messages: readonly unknown[],
  model: string | undefined,
  countTokens?: CountTokens,
): number {
  const billing = billingFor(model, undefined);
  const seen = new Set<string>();
  const repeats = newTally();
  const add = (piece: string): void => {
    const sentence = piece.trim();
    if (sentence.length < MIN_LENGTH) return;
    const known = seen.size;
    if (seen.add(sentence).size === known) repeats.texts.push(sentence);
  };

  const { system, history, context } = tallyMessages(messages, billing);
  for (const text of [system, history, context].flatMap((tally) => tally.texts)) {
    let start = 0;
    for (const { 0: boundary, index } of text.matchAll(BOUNDARY)) {
      const end = index + boundary.length;
      add(text.slice(start, boundary === '\\n' ? index : end));
      start = end;
    }
    add(text.slice(start));
  }
  return countTally(repeats, { tokenizer: billing.tokenizer, model, countTokens });
}
