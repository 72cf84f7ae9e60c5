import { fingerprint, growMatch, isIgnorable, type Match } from './loose-text.ts';

const FIELDS = 3;
const NO_ANCHOR = -1;
const MAX_OPENING = 256;

/** Places in documents, looked up by the fingerprint of the text that follows them. */
export class Anchors {
  readonly documents: readonly string[];
  /** Characters in a fingerprint. */
  readonly size: number;
  /** About the longest opening that two documents share. A shorter match may be with the wrong one. */
  sharedOpening = 0;
  /** A hash table with linear probing. Each slot holds a fingerprint, a document's index and an offset in it. */
  readonly #slots: Int32Array;
  readonly #shift: number;

  constructor(documents: readonly string[], size: number, capacity: number) {
    this.documents = documents;
    this.size = size;
    this.#shift = Math.clz32(capacity * 2);
    this.#slots = new Int32Array(FIELDS << (32 - this.#shift));
  }

  /**
   * Anchors a document's first `count` characters that no other anchor has, and so reads on past an opening that
   * documents share. Returns how many characters in a row can be found.
   */
  addOpening(index: number, count: number): number {
    const document = this.documents[index] as string;
    const end = Math.min(document.length, MAX_OPENING);
    let findable = 0;
    for (let at = 0, added = 0; at < end && added < count; at++) {
      const owner = isIgnorable(document, at) ? NO_ANCHOR : this.#add(index, at);
      if (owner === NO_ANCHOR) continue;
      findable++;
      if (owner === index) added++;
      else if (this.documents[owner] === document) return 0;
      else this.sharedOpening = Math.max(this.sharedOpening, at + 2 * this.size);
    }
    return findable;
  }

  /** Anchors a document from end to end, every `stride` characters. */
  addThroughout(index: number, stride: number): void {
    const document = this.documents[index] as string;
    for (let offset = 0; offset < document.length; offset += stride) {
      const end = Math.min(offset + stride, document.length);
      let at = offset;
      while (at < end && isIgnorable(document, at)) at++;
      if (at < end) this.#add(index, at);
    }
  }

  /** The match around `text[at]`, if an anchor starts there. It reaches back no further than `floor`. */
  match(text: string, at: number, floor: number): (Match & { index: number }) | undefined {
    const slot = this.#slotOf(fingerprint(text, at, this.size));
    if (this.#slots[slot] === 0) return undefined;
    const index = this.#slots[slot + 1] as number;
    const offset = this.#slots[slot + 2] as number;
    const { start, end, isWhole } = growMatch(text, at, floor, this.documents[index] as string, offset);
    return { start, end, isWhole, index };
  }

  /** Returns the document that owns the anchor: the first to have its text, so that repetition makes no chains. */
  #add(index: number, at: number): number {
    const hash = fingerprint(this.documents[index] as string, at, this.size);
    if (hash === 0) return NO_ANCHOR;
    const slot = this.#slotOf(hash);
    if (this.#slots[slot] === 0) {
      this.#slots[slot] = hash;
      this.#slots[slot + 1] = index;
      this.#slots[slot + 2] = at;
    }
    return this.#slots[slot + 1] as number;
  }

  #slotOf(hash: number): number {
    const slots = this.#slots;
    let slot = (Math.imul(hash, 0x9e3779b1) >>> this.#shift) * FIELDS;
    while (slots[slot] !== 0 && slots[slot] !== hash) slot = (slot + FIELDS) % slots.length;
    return slot;
  }
}
