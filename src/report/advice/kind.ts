import type { CachedChunkMs } from '../summarise/cache.ts';
import type { Waiting } from '../summarise/waiting.ts';

/** What one kind of advice saw in one request. */
export interface Finding<Cause extends string = string> {
  /** The node, tool, model or stretch that it is about. */
  name: string;
  /** Chooses the words. Findings of one name and cause make one piece of advice. */
  cause: Cause;
  /** Where it is about several steps, which need not be the same in every request: their names. */
  members?: readonly string[];
  /** The figure that the words quote, in the kind's own unit. */
  amount: number;
  /** How much sooner the first text would have come. Absent where that cannot be worked out. */
  savingMs?: number | undefined;
  /** A bound on the same. */
  atMostMs?: number | undefined;
}

export interface Words {
  seen: string;
  change: string;
}

export interface Background {
  cachedChunkMs: CachedChunkMs;
}

export interface AdviceKind<Cause extends string = string> {
  id: string;
  /** The smallest saving in one request that is worth a word, where it is not the usual one. */
  noticeableMs?: number;
  /** For what does harm whatever it saves: whether it was found often enough to tell. */
  isCommon?(found: number, requests: number): boolean;
  find(waiting: Waiting, background: Background): Finding<Cause>[];
  /** `name` is quoted, or lists the commonest `members`, and `amount` is the mean over the requests that the advice counts. */
  words(finding: Pick<Finding<Cause>, 'name' | 'cause' | 'amount'>): Words;
}

/** A user notices a saving of this much, and this share of their wait. */
const NOTICEABLE_MS = 200;
const NOTICEABLE_SHARE = 0.1;

export function isNoticeable({ noticeableMs = NOTICEABLE_MS }: AdviceKind, savingMs: number, waitMs: number): boolean {
  return savingMs >= Math.max(noticeableMs, waitMs * NOTICEABLE_SHARE);
}

/** What the advice calls the answer's source. */
export function authorOf({ request }: Waiting): string {
  return request.author ?? request.name;
}

export function endpointOf({ request }: Waiting): string {
  return request.route ?? request.name;
}
