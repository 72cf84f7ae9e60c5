import { Anchors } from './anchors.ts';
import { addText, newTally, type Tally } from './tally.ts';

// Searching the prompt once per document would be quadratic. Instead, places in the documents are anchored in one
// table, and the prompt is probed at intervals that cannot step over them all. A hit is grown into a match.

/** A shorter text may be in a prompt by chance. */
const MIN_DOCUMENT = 6;
/** So may a shorter piece of a document. */
const MIN_EXCERPT = 64;
const FINGERPRINT = 20;
const MAX_ANCHORS = 1 << 18;

interface Search {
  parts: readonly Tally[];
  found: Tally;
}

/** Moves the text of `retrieved` out of `parts`, wherever it is, into a part of its own. */
export function takeRetrieved(parts: readonly Tally[], retrieved: readonly string[]): Tally {
  const long: string[] = [];
  const short: string[] = [];
  for (const text of retrieved) {
    const document = text.trim();
    if (document.length >= MIN_DOCUMENT) (document.length >= MIN_EXCERPT ? long : short).push(document);
  }

  const search = { parts, found: newTally() };
  takeExcerpts(search, takeByOpening(search, long));
  // Apart and last, because they need closer probes, and by now less text is left.
  takeByOpening(search, short);
  return search.found;
}

/** Finds documents that were used whole or cut short, and returns those that it did not find whole. */
function takeByOpening(search: Search, documents: readonly string[]): readonly string[] {
  const promptLength = lengthLeft(search, MIN_DOCUMENT);
  if (documents.length === 0 || promptLength === 0) return [];
  const shortest = documents.reduce((least, { length }) => Math.min(least, length), Infinity);
  // More anchors per document allow fewer probes; this balances the two.
  const perDocument = clamp(Math.sqrt(promptLength / documents.length) / 2, 8, 36);
  const anchors = new Anchors(documents, clamp(shortest / 2, 3, FINGERPRINT), documents.length * perDocument);

  let stride = perDocument;
  for (let index = 0; index < documents.length; index++) {
    stride = Math.min(stride, anchors.addOpening(index, perDocument) || stride);
  }
  const whole = takeMatches(search, anchors, stride);
  return documents.filter((_, index) => !whole.has(index));
}

/** Finds pieces from anywhere in the documents. */
function takeExcerpts(search: Search, documents: readonly string[]): void {
  const promptLength = lengthLeft(search, MIN_EXCERPT);
  if (documents.length === 0 || promptLength === 0) return;
  const length = totalLength(documents);

  // Two strides with no common factor meet within their product: the length of excerpt that is sure to be found.
  // It grows with the input to keep the cost down, but stays well inside an average document.
  const reach = clamp(Math.min(Math.sqrt(length * promptLength) / 300, length / documents.length / 4), 32, 2048);
  const probeStride = clamp(Math.sqrt((reach * promptLength) / length), 1, reach);
  let anchorStride = Math.ceil(Math.max(reach / probeStride, length / MAX_ANCHORS));
  while (greatestCommonDivisor(anchorStride, probeStride) > 1) anchorStride++;

  const anchors = new Anchors(documents, FINGERPRINT, length / anchorStride + documents.length);
  for (let index = 0; index < documents.length; index++) anchors.addThroughout(index, anchorStride);
  takeMatches(search, anchors, probeStride);
}

/** Returns the indexes of the documents that were found whole. */
function takeMatches({ parts, found }: Search, anchors: Anchors, stride: number): Set<number> {
  const whole = new Set<number>();
  const minExcerpt = Math.max(MIN_EXCERPT, anchors.sharedOpening);
  let closeLooksLeft = 4 * anchors.documents.length;

  for (const part of parts) {
    const { texts } = part;
    part.texts = [];
    for (const text of texts) {
      let taken = 0;
      let closeUntil = 0;
      let at = 0;
      while (at + anchors.size <= text.length) {
        const match = anchors.match(text, at, taken);
        const isClose = at < closeUntil;
        if (match && !match.isWhole && !isClose && closeLooksLeft-- > 0) {
          // Repetitive text has the same anchor in many places. A neighbouring anchor may lead to the right one.
          closeUntil = at + 2 * stride;
          at = Math.max(taken, at - stride);
        } else if (match && (match.isWhole || match.end - match.start >= minExcerpt)) {
          if (match.isWhole) whole.add(match.index);
          addText(part, text.slice(taken, match.start));
          addText(found, text.slice(match.start, match.end));
          taken = match.end;
          at = match.end;
          closeUntil = 0;
        } else {
          at += isClose ? 1 : stride;
        }
      }
      addText(part, text.slice(taken));
    }
  }
  return whole;
}

/** The length of the prompt's remaining texts, without those too short to hold a match. */
function lengthLeft({ parts }: Search, shortest: number): number {
  return parts.reduce((sum, { texts }) => sum + totalLength(texts, shortest), 0);
}

function totalLength(texts: readonly string[], shortest = 0): number {
  return texts.reduce((sum, { length }) => (length < shortest ? sum : sum + length), 0);
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, Math.floor(value)));
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
