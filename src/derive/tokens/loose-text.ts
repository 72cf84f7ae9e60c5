// Comparing text while ignoring white space and JSON escapes, which templates and serialisers add or remove.

const SPACE = 0x20;
const BACKSLASH = 0x5c;
/** More ignorable characters than this in a row end a comparison, so that a run of them is never read many times. */
const MAX_GAP = 128;
const MIN_LEAP = 32;

export function isIgnorable(text: string, at: number): boolean {
  return weight(codeBefore(text, at), text.charCodeAt(at)) === 0;
}

const codeBefore = (text: string, at: number): number => (at > 0 ? text.charCodeAt(at - 1) : 0);

/** 1 for a character that counts, 0 for white space, a backslash, and the letter of `\n`, `\r` or `\t`. */
function weight(before: number, code: number): number {
  if (code === BACKSLASH || (before === BACKSLASH && (code === 0x6e || code === 0x72 || code === 0x74))) return 0;
  // Arithmetic, because a branch on spaces is one that the processor cannot predict.
  return (SPACE - code) >>> 31;
}

/** A hash of the next `size` characters that count, or 0 if there are too few nearby. */
export function fingerprint(text: string, start: number, size: number): number {
  const end = Math.min(text.length, start + size + MAX_GAP);
  let hash = 0;
  let missing = size;
  let before = codeBefore(text, start);
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    const counts = weight(before, code);
    hash = (hash + (-counts & ((hash << 5) + code))) | 0;
    missing -= counts;
    if (missing === 0) return hash || 1;
    before = code;
  }
  return 0;
}

/** A stretch of a prompt's text that is also in a document. */
export interface Match {
  start: number;
  end: number;
  isWhole: boolean;
}

/** Grows a match both ways from `text[at]` and `document[offset]`, but not back past `floor`. */
export function growMatch(text: string, at: number, floor: number, document: string, offset: number): Match {
  let aligned = at;
  while (aligned < text.length && isIgnorable(text, aligned)) aligned++;
  const same = identicalLength(text, aligned, document, offset);
  const [start, before] = walk(text, aligned - 1, floor - 1, document, offset - 1, -1);
  const [end, after] = walk(text, aligned + same, text.length, document, offset + same, 1);
  return { start: start + 1, end, isWhole: before < 0 && after === document.length };
}

/** Comparing slices is native and many times faster than a loop. The last few characters are left to `walk`. */
function identicalLength(text: string, at: number, document: string, offset: number): number {
  if (text[at + MIN_LEAP] !== document[offset + MIN_LEAP]) return 0;
  let same = 0;
  let size = document.length - offset;
  while (size >= MIN_LEAP && offset + same < document.length) {
    const piece = document.slice(offset + same, offset + same + size);
    if (text.slice(at + same, at + same + piece.length) === piece) same += piece.length;
    else size >>= 1;
  }
  return same;
}

/** Returns the positions in the text and in the document just beyond the last character that matched. */
function walk(
  text: string,
  from: number,
  stop: number,
  document: string,
  offset: number,
  step: 1 | -1,
): [number, number] {
  const documentStop = step === 1 ? document.length : -1;
  let inText = from;
  let inDocument = offset;
  let textEnd = from;
  let documentEnd = offset;
  let gap = 0;
  while (inText !== stop && inDocument !== documentStop) {
    if (text.charCodeAt(inText) === document.charCodeAt(inDocument)) {
      inText += step;
      inDocument += step;
      textEnd = inText;
      documentEnd = inDocument;
      gap = 0;
    } else if (++gap > MAX_GAP) break;
    else if (isIgnorable(text, inText)) inText += step;
    else if (isIgnorable(document, inDocument)) inDocument += step;
    else break;
  }
  return [textEnd, documentEnd];
}
