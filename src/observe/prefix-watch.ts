import type { Tokenizer } from '../derive/tokens/character-costs.ts';
import { estimateTexts } from '../derive/tokens/estimate-texts.ts';
import type { Tally } from '../derive/tokens/tally.ts';
import type { PrefixChange } from '../record/runs.ts';

export const MAX_SITES = 256;
export const MAX_CHARACTERS = 2_000_000;
/** Routes that share a model each have a constant prompt of their own, and the provider caches them all. */
const PREFIXES_PER_SITE = 8;

/** The start of a prompt, in the order that providers cache it. */
export interface Prefix {
  tools: Tally;
  system: Tally;
}

interface Remembered extends Prefix {
  size: number;
}

/**
 * Remembers the last prefixes that were sent from each place in the application. It keeps the strings themselves: they are
 * mostly the application's constants, which compare at no cost, where a hash would have to read them for every call.
 */
export class PrefixWatch {
  /** Oldest first. */
  private readonly bySite = new Map<string, Remembered[]>();
  private characters = 0;

  /** Undefined for a site's first call, and for a prefix that it has lately sent. */
  compare(site: string, prefix: Prefix, tokenizer: Tokenizer): PrefixChange | undefined {
    const known = this.bySite.get(site) ?? [];
    const withSameTools = known.filter(({ tools }) => isSame(tools, prefix.tools));
    if (withSameTools.some(({ system }) => isSame(system, prefix.system))) return undefined;
    const before = withSameTools.at(-1);
    this.remember(site, [...known, withSize(prefix)].slice(-PREFIXES_PER_SITE));
    const nearest = before ?? known.at(-1);
    if (!nearest) return undefined;
    const tokensShared = (part: keyof Prefix): number => sharedTokens(nearest[part], prefix[part], tokenizer);
    const stableTokens = tokensShared('tools') + (before ? tokensShared('system') : 0);
    return { changedIn: before ? 'system' : 'tools', stableTokens: Math.round(stableTokens) };
  }

  private remember(site: string, prefixes: Remembered[]): void {
    this.forget(site);
    // A site with very large prompts keeps only its latest, so as not to crowd out the others.
    const kept = sizeOf(prefixes) > MAX_CHARACTERS / 4 ? prefixes.slice(-1) : prefixes;
    this.bySite.set(site, kept);
    this.characters += sizeOf(kept);
    for (const oldest of this.bySite.keys()) {
      if (this.bySite.size <= MAX_SITES && this.characters <= MAX_CHARACTERS) return;
      this.forget(oldest);
    }
  }

  private forget(site: string): void {
    this.characters -= sizeOf(this.bySite.get(site) ?? []);
    this.bySite.delete(site);
  }
}

function withSize({ tools, system }: Prefix): Remembered {
  let size = 0;
  for (const { length } of tools.texts) size += length;
  for (const { length } of system.texts) size += length;
  return { tools, system, size };
}

function sizeOf(prefixes: readonly Remembered[]): number {
  return prefixes.reduce((sum, { size }) => sum + size, 0);
}

function isSame(a: Tally, b: Tally): boolean {
  return a.texts.length === b.texts.length && a.texts.every((text, index) => text === b.texts[index]);
}

function sharedTokens(before: Tally, { texts, framing }: Tally, tokenizer: Tokenizer): number {
  const differs = texts.findIndex((text, index) => text !== before.texts[index]);
  const whole = differs < 0 ? texts : texts.slice(0, differs);
  const shared = differs < 0 ? whole : [...whole, sharedStart(texts[differs] as string, before.texts[differs] ?? '')];
  return estimateTexts(shared, tokenizer) + (framing * whole.length) / Math.max(texts.length, 1);
}

/** By bisection, since the engine compares whole strings far faster than a loop does characters. */
function sharedStart(a: string, b: string): string {
  let [low, high] = [0, Math.min(a.length, b.length)];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (a.slice(low, middle) === b.slice(low, middle)) low = middle;
    else high = middle - 1;
  }
  return a.slice(0, low);
}
