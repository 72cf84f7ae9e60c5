import { clip, count } from '../show/format.ts';
import type { Waiting } from '../summarise/waiting.ts';
import { betweenSteps } from './between-steps.ts';
import { brokenCache } from './broken-cache.ts';
import { heldText } from './held-text.ts';
import { type AdviceKind, type Background, endpointOf, type Finding, isNoticeable, type Words } from './kind.ts';
import { largePrompt } from './large-prompt.ts';
import { reasoning } from './reasoning.ts';
import { retries } from './retries.ts';
import { slowStart } from './slow-start.ts';
import { slowStep } from './slow-step.ts';
import { slowSteps } from './slow-steps.ts';
import { stalls } from './stalls.ts';

export interface Advice extends Words {
  id: string;
  name: string;
  /** The mean gain over all `ofRequests`. Null where it cannot be worked out. */
  savingMs: number | null;
  /** A bound on that gain, given only in its place. */
  atMostMs: number | null;
  /** The gain or its bound, as a mean over only the requests in which it was seen. */
  whereSeenMs: number | null;
  /** In how many it was seen. */
  requests: number;
  ofRequests: number;
}

/** Advice with no known saving keeps this order. */
const KINDS: AdviceKind[] = [
  heldText,
  stalls,
  brokenCache,
  reasoning,
  retries,
  slowStart,
  slowStep,
  slowSteps,
  betweenSteps,
  largePrompt,
];

/** Spread over all requests, the savings that users would notice must come to this. A lone cold start does not. */
const WORTH_TELLING_MS = 50;
/** A fault of one endpoint is told however busy the others are, once it was seen this often. */
const MIN_IN_ENDPOINT = 5;
const NAMED_MEMBERS = 3;

/** Over the findings that a user would notice. */
interface Noticed {
  requests: number;
  amount: number;
  ms: number;
}

interface Sums {
  kind: AdviceKind;
  first: Finding;
  /** Over every finding. Undefined once one lacks the figure. */
  savingMs: number | undefined;
  atMostMs: number | undefined;
  noticed: Noticed;
  byEndpoint: Map<string, Noticed>;
  members: Map<string, number>;
}

/** Asks each kind of advice about each request, and keeps what is worth telling. */
export class AdviceTally {
  readonly #background: Background;
  readonly #sums = new Map<string, Sums>();
  readonly #byEndpoint = new Map<string, number>();
  #requests = 0;

  constructor(background: Background) {
    this.#background = background;
  }

  add(waiting: Waiting): void {
    this.#requests++;
    countIn(this.#byEndpoint, endpointOf(waiting));
    for (const kind of KINDS) {
      for (const finding of kind.find(waiting, this.#background)) this.#count(kind, finding, waiting);
    }
  }

  /** The largest saving first. */
  result(): Advice[] {
    const all = this.#requests;
    return [...this.#sums.values()]
      .filter((sums) => this.#isWorthTelling(sums))
      .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.noticed.ms - a.noticed.ms)
      .map(({ kind, first: { name, cause }, savingMs, atMostMs, noticed, members }) => ({
        id: kind.id,
        name,
        savingMs: savingMs === undefined ? null : savingMs / all,
        atMostMs: savingMs === undefined && atMostMs ? atMostMs / all : null,
        whereSeenMs: (savingMs ?? atMostMs) ? noticed.ms / noticed.requests : null,
        requests: noticed.requests,
        ofRequests: all,
        ...kind.words({
          name: members.size ? listOf(members) : quoted(name),
          cause,
          amount: noticed.amount / noticed.requests,
        }),
      }))
      .sort((a, b) => (b.savingMs ?? -1) - (a.savingMs ?? -1));
  }

  #isWorthTelling({ kind, noticed, byEndpoint }: Sums): boolean {
    const isWorth = ({ requests, ms }: Noticed, all: number) =>
      kind.isCommon?.(requests, all) ?? ms / all >= WORTH_TELLING_MS;
    const isWorthThere = ([endpoint, own]: [string, Noticed]) =>
      own.requests >= MIN_IN_ENDPOINT && isWorth(own, this.#byEndpoint.get(endpoint) as number);
    return isWorth(noticed, this.#requests) || [...byEndpoint].some(isWorthThere);
  }

  #count(kind: AdviceKind, finding: Finding, waiting: Waiting): void {
    const key = `${kind.id} ${finding.cause} ${finding.name}`;
    const sums: Sums = this.#sums.get(key) ?? {
      kind,
      first: finding,
      savingMs: 0,
      atMostMs: 0,
      noticed: nothingNoticed(),
      byEndpoint: new Map(),
      members: new Map(),
    };
    const ms = finding.savingMs ?? finding.atMostMs;
    this.#sums.set(key, sums);
    sums.savingMs = plus(sums.savingMs, finding.savingMs);
    sums.atMostMs = plus(sums.atMostMs, finding.atMostMs ?? ms);
    if (!kind.isCommon && !isNoticeable(kind, ms ?? 0, waiting.answerMs)) return;
    const endpoint = endpointOf(waiting);
    const there = sums.byEndpoint.get(endpoint) ?? nothingNoticed();
    sums.byEndpoint.set(endpoint, there);
    for (const noticed of [sums.noticed, there]) {
      noticed.requests++;
      noticed.amount += finding.amount;
      noticed.ms += ms ?? 0;
    }
    for (const member of finding.members ?? []) countIn(sums.members, member);
  }
}

function nothingNoticed(): Noticed {
  return { requests: 0, amount: 0, ms: 0 };
}

function countIn(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function quoted(name: string): string {
  return `\`${clip(name, 30)}\``;
}

function listOf(members: ReadonlyMap<string, number>): string {
  const names = [...members].sort((a, b) => b[1] - a[1]).map(([name]) => quoted(name));
  const more = names.splice(NAMED_MEMBERS).length;
  return new Intl.ListFormat('en-GB').format(more ? [...names, `${count(more)} more`] : names);
}

function plus(sum: number | undefined, value: number | undefined): number | undefined {
  return sum === undefined || value === undefined ? undefined : sum + value;
}
