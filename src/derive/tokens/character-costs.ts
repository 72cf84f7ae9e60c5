import { KIND_OF, KINDS, type Kind } from './character-kinds.ts';

/** How a tokenizer differs from o200k, on which the costs below were calibrated. */
export interface Tokenizer {
  latinScale: number;
  otherScriptsScale: number;
  /** Each digit is a token, where o200k groups up to three. */
  splitsDigits: boolean;
  /** Filled on first use. */
  costs?: Float32Array;
}

const SCRIPT_COST: Partial<Record<Kind, number>> = {
  greek: 0.35,
  cyrillic: 0.215,
  // A letter that Russian lacks marks a language whose words split more often.
  rareCyrillic: 1.5,
  caucasian: 0.29,
  hebrew: 0.39,
  arabic: 0.28,
  indic: 0.32,
  thai: 0.41,
  burmeseOrKhmer: 0.55,
  kana: 0.61,
  commonHan: 0.52,
  han: 1.39,
  hangul: 0.63,
  rareScript: 2,
};
const SPACE_BEFORE_SCRIPT = 0.3;

/** What a letter adds by being unusual in English, and so likely to split its word. */
const LETTER_COST: Partial<Record<Kind, number>> = { lower: 0, upper: 0, vietnamese: 0, rareLower: 0.55, accented: 1 };

const isLetter = (kind: Kind): boolean => kind in LETTER_COST;
const isPunctuation = (kind: Kind): boolean => kind === 'punctuation' || kind === 'joiner';

// A tokenizer first cuts text into words, numbers and runs of punctuation, and most of those are one token each.
// So a character costs about one token where it starts such a piece, and little where it continues one.
function latinCost(before: Kind, kind: Kind, splitsDigits: boolean): number {
  if (isLetter(kind)) return (LETTER_COST[kind] ?? 0) + wordCost(before, kind);
  if (isPunctuation(kind)) return isPunctuation(before) ? 0.135 : 1;
  switch (kind) {
    case 'digit':
      if (before === 'digit') return splitsDigits ? 1 : 0.2;
      // A word absorbs the space before it. A number does not.
      return before === 'space' ? 2 : 1;
    case 'space':
      if (before === 'newline') return 0.63;
      return before === 'space' ? 0.02 : 0;
    case 'newline':
      return before === 'newline' || before === 'widePunctuation' || isPunctuation(before) ? 0 : 1;
    default:
      return 0.8;
  }
}

function wordCost(before: Kind, kind: Kind): number {
  if (!isLetter(before)) return before === 'joiner' ? 0.5 : 0.93;
  if (kind !== 'upper') return 0.015;
  return before === 'upper' ? 0.11 : 1.1;
}

function pairCost(before: Kind, kind: Kind, tokenizer: Tokenizer): number {
  const scriptCost = SCRIPT_COST[kind];
  if (scriptCost === undefined) return latinCost(before, kind, tokenizer.splitsDigits) * tokenizer.latinScale;
  return (scriptCost + (before === 'space' ? SPACE_BEFORE_SCRIPT : 0)) * tokenizer.otherScriptsScale;
}

const ROW = KINDS.length;
const START_OF_TEXT = KINDS.indexOf('newline');

/** The cost of each kind of character after each other kind. */
export function costTable(tokenizer: Tokenizer): Float32Array {
  tokenizer.costs ??= Float32Array.from(
    KINDS.flatMap((before) => KINDS.map((kind) => pairCost(before, kind, tokenizer))),
  );
  return tokenizer.costs;
}

/** Tokens in `text` from `start` up to `end`. It looks back one character only, so any window can be priced alone. */
export function priceWindow(text: string, start: number, end: number, costs: Float32Array): number {
  let before = start === 0 ? START_OF_TEXT : (KIND_OF[text.charCodeAt(start - 1)] as number);
  let tokens = 0;
  for (let at = start; at < end; at++) {
    const kind = KIND_OF[text.charCodeAt(at)] as number;
    tokens += costs[before * ROW + kind] as number;
    before = kind;
  }
  return tokens;
}
