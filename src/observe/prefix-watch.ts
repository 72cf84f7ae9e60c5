import type { Tokenizer } from '../derive/tokens/character-costs.ts';
import { estimateTexts } from '../derive/tokens/estimate-texts.ts';
import type { Tally } from '../derive/tokens/tally.ts';
import type { PrefixChange } from '../record/runs.ts';

export const MAX_SITES = 256;
export const MAX_CHARACTERS = 2_000_000;

/** The start of a prompt, in the order that providers cache it. */
export interface Prefix {
  tools: Tally;
  system: Tally;
}

/**
 * Remembers the last prefix that was sent from each place in the application. It keeps the strings themselves: they are
 * mostly the application's constants, which compare at no cost, where a hash would have to read them for every call.
 */
export class PrefixWatch {
  private readonly bySite = new Map<string, Prefix>();
  private characters = 0;

  /** Undefined for a site's first call, and where nothing has changed. */
  compare(site: string, prefix: Prefix, tokenizer: Tokenizer): PrefixChange | undefined {
    const before = this.bySite.get(site);
    const changedIn =
      before && (!isSame(before.tools, prefix.tools) ? 'tools' : !isSame(before.system, prefix.system) && 'system');
    if (!before || changedIn) this.remember(site, prefix);
    if (!changedIn) return undefined;
    const tokensShared = (part: keyof Prefix): number => sharedTokens(before[part], prefix[part], tokenizer);
    const stableTokens = tokensShared('tools') + (changedIn === 'system' ? tokensShared('system') : 0);
    return { changedIn, stableTokens: Math.round(stableTokens) };
  }

  private remember(site: string, prefix: Prefix): void {
    this.forget(site);
    this.bySite.set(site, prefix);
    this.characters += sizeOf(prefix);
    for (const oldest of this.bySite.keys()) {
      if (this.bySite.size <= MAX_SITES && this.characters <= MAX_CHARACTERS) return;
      this.forget(oldest);
    }
  }

  private forget(site: string): void {
    const prefix = this.bySite.get(site);
    if (prefix) this.characters -= sizeOf(prefix);
    this.bySite.delete(site);
  }
}

function sizeOf({ tools, system }: Prefix): number {
  return [...tools.texts, ...system.texts].reduce((sum, { length }) => sum + length, 0);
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
