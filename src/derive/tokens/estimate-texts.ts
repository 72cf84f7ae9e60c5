import { costTable, priceWindow, type Tokenizer } from './character-costs.ts';

// Many short windows follow a change of script better than a few long ones.
const WINDOW = 16;
const WINDOWS = 160;
const GOLDEN_RATIO = 0.618033988749895;
/** An endless word, such as a DNA sequence, has no boundaries to count but is still cut into tokens. */
const MAX_CHARACTERS_PER_TOKEN = 8;

/** The tokens in all of `texts`, not rounded. However long they are, a fixed number of characters is read. */
export function estimateTexts(texts: readonly string[], tokenizer: Tokenizer): number {
  const costs = costTable(tokenizer);
  let length = 0;
  for (const text of texts) length += text.length;

  let tokens = 0;
  if (length > WINDOW * WINDOWS) tokens = sample(texts, length, costs);
  else for (const text of texts) tokens += priceWindow(text, 0, text.length, costs);
  return Math.max(tokens, length / MAX_CHARACTERS_PER_TOKEN);
}

/** Cuts the texts, laid end to end, into equal stretches, and prices one window in each. */
function sample(texts: readonly string[], length: number, costs: Float32Array): number {
  const stretch = length / WINDOWS;
  let tokens = 0;
  let index = 0;
  let text = texts[0] as string;
  let textStart = 0;
  let shift = 0;

  for (let window = 0; window < WINDOWS; window++) {
    // Windows at a fixed distance could all fall on the same column of a table.
    shift += shift < 1 - GOLDEN_RATIO ? GOLDEN_RATIO : GOLDEN_RATIO - 1;
    let at = Math.floor(window * stretch + shift * (stretch - WINDOW));
    const end = Math.min(at + WINDOW, length);
    while (at < end) {
      while (at >= textStart + text.length) {
        textStart += text.length;
        text = texts[++index] as string;
      }
      const stop = Math.min(end, textStart + text.length);
      tokens += priceWindow(text, at - textStart, stop - textStart, costs);
      at = stop;
    }
  }
  return (tokens * stretch) / WINDOW;
}
