import type { Instant } from './clock.ts';
import type { Run } from './runs.ts';
import { HEAD_LENGTH, type Transcript } from './text/transcript.ts';

/** Text leaves a request soon after it is written, so a search looks back this far, not over a whole long run. */
export const RECENT = 16;
/** Text this long does not turn up in another text by chance. */
export const DISTINCTIVE_LENGTH = 24;
/** How far into a text a call's words are looked for, past whatever the application put before them. */
const MAX_PREFIX = 1_000;

/** A text that was made inside the request. Only its opening and its length are kept. */
export interface Writing {
  /**
   * - `reply`: what a model call wrote. `field`: one string of its structured output.
   * - `canned`: text that a node or the application came up with. `tool`: a tool's result.
   */
  readonly kind: 'reply' | 'field' | 'canned' | 'tool';
  /** The call, the node or the wrapper. */
  readonly run: Run;
  readonly said: Transcript<Instant>;
}

/** Finds the writing that a text came from. */
export class Writings {
  /** In the order that their first text came. */
  readonly all: Writing[] = [];
  /** Changes whenever a new text may begin: a call starts, or a writing is added. */
  epoch = 0;
  /** Holds the writings that are no longer recent. */
  private older: Map<string, Writing> | undefined;

  add(writing: Writing): void {
    this.epoch++;
    const leaving = this.all[this.all.push(writing) - 1 - RECENT];
    if (!leaving) return;
    this.older ??= new Map();
    this.older.set(leaving.said.head.trimEnd(), leaving);
  }

  /** The latest writing that begins with `piece`, among those that `isAllowed`. */
  openedBy(piece: string, isAllowed: (writing: Writing) => boolean): Writing | undefined {
    const start = piece.trim();
    return start === '' ? undefined : this.recent((writing) => opens(writing, start) && isAllowed(writing));
  }

  /** The latest writing that `text` is, or is the bulk of. `likely` is tried first. */
  ofWhole(text: string, likely?: Writing): Writing | undefined {
    const whole = text.trimStart();
    const head = whole.slice(0, HEAD_LENGTH).trimEnd();
    if (head === '') return undefined;
    const isSame = ({ said }: Writing): boolean => said.head.trimEnd() === head || said.rawHead.trimEnd() === head;
    if (likely && isSame(likely)) return likely;
    return (
      this.recent(isSame) ??
      this.older?.get(head) ??
      // A tool's result is shown whole or not at all, and an agent has many.
      this.recent(
        ({ kind, said }) =>
          kind !== 'tool' && (isBulk(said.head.trimEnd(), whole.slice(0, MAX_PREFIX)) || isBulk(head, said.head)),
      )
    );
  }

  recent(matches: (writing: Writing) => boolean): Writing | undefined {
    const { all } = this;
    for (let index = all.length - 1; index >= 0 && index >= all.length - RECENT; index--) {
      if (matches(all[index] as Writing)) return all[index];
    }
    return undefined;
  }
}

/** Whether a model is still adding to it. */
export function isGrowing({ kind, run }: Writing): boolean {
  return kind === 'reply' && !run.end;
}

/** Whether the writing begins with `start`, or is the first part of it. */
export function opens(writing: Writing, start: string): boolean {
  const { head, rawHead } = writing.said;
  // Through callbacks alone, a piece can reach its reader before we hear that the model wrote it.
  const mayLag = writing.run.facts.byCallbacks === true && isGrowing(writing);
  return agrees(rawHead, start, mayLag) || (head !== rawHead && agrees(head, start, mayLag));
}

function agrees(head: string, start: string, mayLag: boolean): boolean {
  if (head === '' || head[0] !== start[0]) return false;
  return head.startsWith(start) || ((mayLag || head.length >= DISTINCTIVE_LENGTH) && start.startsWith(head));
}

function isBulk(part: string, whole: string): boolean {
  return part !== '' && (part.length >= DISTINCTIVE_LENGTH || part.length * 2 >= whole.length) && whole.includes(part);
}
