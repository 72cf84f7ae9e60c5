import { clip } from '../show/format.ts';
import type { Waiting } from '../summarise/waiting.ts';
import { brokenCache } from './broken-cache.ts';
import { heldText } from './held-text.ts';
import type { AdviceKind, Background, Finding, Words } from './kind.ts';
import { largePrompt } from './large-prompt.ts';
import { reasoning } from './reasoning.ts';
import { retries } from './retries.ts';
import { slowStart } from './slow-start.ts';
import { slowStep } from './slow-step.ts';
import { stalls } from './stalls.ts';

export interface Advice extends Words {
  id: string;
  name: string;
  /** The mean gain over all `ofRequests`. Null where it cannot be worked out. */
  savingMs: number | null;
  /** A bound on that gain, given only in its place. */
  atMostMs: number | null;
  /** In how many it was seen. */
  requests: number;
  ofRequests: number;
}

/** Advice with no known saving keeps this order. */
const KINDS: AdviceKind[] = [heldText, stalls, brokenCache, reasoning, retries, slowStart, slowStep, largePrompt];

/** A user notices a saving of this much, and this share of their wait. */
const NOTICEABLE_MS = 200;
const NOTICEABLE_SHARE = 0.1;
/** Spread over all requests, the savings that users would notice must come to this. A lone cold start does not. */
const WORTH_TELLING_MS = 50;

interface Sums {
  kind: AdviceKind;
  first: Finding;
  /** Over every finding. Undefined once one lacks the figure. */
  savingMs: number | undefined;
  atMostMs: number | undefined;
  /** Over the findings that a user would notice. */
  noticed: { requests: number; amount: number; ms: number };
}

/** Asks each kind of advice about each request, and keeps what is worth telling. */
export class AdviceTally {
  readonly #background: Background;
  readonly #sums = new Map<string, Sums>();
  #requests = 0;

  constructor(background: Background) {
    this.#background = background;
  }

  add(waiting: Waiting): void {
    this.#requests++;
    for (const kind of KINDS) {
      for (const finding of kind.find(waiting, this.#background)) this.#count(kind, finding, waiting.answerMs);
    }
  }

  /** The largest saving first. */
  result(): Advice[] {
    const all = this.#requests;
    const isWorthTelling = ({ kind, noticed }: Sums) =>
      kind.isCommon?.(noticed.requests, all) ?? noticed.ms / all >= WORTH_TELLING_MS;
    return [...this.#sums.values()]
      .filter(isWorthTelling)
      .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.noticed.ms - a.noticed.ms)
      .map(({ kind, first: { name, cause }, savingMs, atMostMs, noticed }) => ({
        id: kind.id,
        name,
        savingMs: savingMs === undefined ? null : savingMs / all,
        atMostMs: savingMs === undefined && atMostMs ? atMostMs / all : null,
        requests: noticed.requests,
        ofRequests: all,
        ...kind.words({ name: `\`${clip(name, 30)}\``, cause, amount: noticed.amount / noticed.requests }),
      }))
      .sort((a, b) => (b.savingMs ?? -1) - (a.savingMs ?? -1));
  }

  #count(kind: AdviceKind, finding: Finding, answerMs: number): void {
    const key = `${kind.id} ${finding.cause} ${finding.name}`;
    const sums = this.#sums.get(key) ?? {
      kind,
      first: finding,
      savingMs: 0,
      atMostMs: 0,
      noticed: { requests: 0, amount: 0, ms: 0 },
    };
    const ms = finding.savingMs ?? finding.atMostMs;
    this.#sums.set(key, sums);
    sums.savingMs = plus(sums.savingMs, finding.savingMs);
    sums.atMostMs = plus(sums.atMostMs, finding.atMostMs ?? ms);
    if (!kind.isCommon && (ms ?? 0) < Math.max(kind.noticeableMs ?? NOTICEABLE_MS, answerMs * NOTICEABLE_SHARE)) return;
    sums.noticed.requests++;
    sums.noticed.amount += finding.amount;
    sums.noticed.ms += ms ?? 0;
  }
}

function plus(sum: number | undefined, value: number | undefined): number | undefined {
  return sum === undefined || value === undefined ? undefined : sum + value;
}
