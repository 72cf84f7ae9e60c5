import { isFields } from '../../fields.ts';
import { addText, type Tally } from './tally.ts';

/** Tokens between one key or value and the next: `":"` is one, and `": "` is two. */
export const COMPACT = 1;
export const SPACED = 2;

export const MAX_DEPTH = 32;
/** Bounds the walk over a structure that refers to itself. */
const MAX_VALUES = 100_000;

/** The words of JSON Schema that are one token, and so need not be read. */
function isOneToken(word: string): boolean {
  switch (word) {
    case 'type':
    case 'string':
    case 'description':
    case 'object':
    case 'properties':
    case 'required':
    case 'number':
      return true;
    default:
      return false;
  }
}

/** Adds what `value` would cost as JSON, without writing it out. */
export function tallyJson(tally: Tally, value: unknown, separator: number): void {
  addValue(tally, value, separator, 0, MAX_VALUES);
}

/** Returns how many more values may be visited. */
function addValue(tally: Tally, value: unknown, separator: number, depth: number, allowance: number): number {
  let left = allowance - 1;
  if (typeof value === 'string') {
    addWord(tally, value, separator);
  } else if (typeof value === 'number') {
    addText(tally, String(value), separator);
  } else if (!isFields(value)) {
    // With no quotes to merge, `true` and `null` need one token less.
    if (value !== undefined) tally.framing += separator;
  } else if (depth < MAX_DEPTH && !ArrayBuffer.isView(value)) {
    // Most brackets merge with the quote or comma beside them.
    tally.framing += 0.5;
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length && left > 0; index++) {
        left = addValue(tally, value[index], separator, depth + 1, left);
      }
    } else {
      for (const key in value) {
        const member = value[key];
        if (member === undefined || left <= 0) continue;
        addWord(tally, key, separator);
        left = addValue(tally, member, separator, depth + 1, left);
      }
    }
  }
  return left;
}

function addWord(tally: Tally, word: string, separator: number): void {
  tally.framing += separator;
  if (isOneToken(word)) tally.framing += 1;
  else addText(tally, word);
}
