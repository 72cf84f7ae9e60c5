import { earlier, type Instant } from '../record/clock.ts';
import { isInTextField, type Passage } from '../record/passage.ts';
import { type Call, firstAnswer, isCall } from '../record/runs.ts';
import { DISTINCTIVE_LENGTH, RECENT, type Writing } from '../record/writings.ts';
import type { Evidence, Sent } from './evidence.ts';

/** A router's single word may well turn up in a canned reply. */
const MIN_WORDS = 3;
const SHARE_OF_WORDS = 0.6;
/** An address or a phone number is one word, so that redacting it changes little. */
const WORD = /\p{sc=Han}{2}|[\p{L}\p{N}]{2,}(?:[.@_-][\p{L}\p{N}]+)*/gu;

/** A text that left the request, and so might be its answer. */
export interface Claim {
  /** Absent for text that the application came up with outside any run. */
  readonly writing: Writing | undefined;
  /** The call that wrote it, or that it is a rewrite of. */
  readonly call: Call | undefined;
  readonly isRewrite: boolean;
  /** It is JSON or a tool call's arguments, and so counts from its first value. */
  readonly isStructured: boolean;
  readonly passages: readonly Passage[];
  /** When its first text was read. */
  readonly at: Instant;
  readonly length: number;
}

/** Gathers the passages of each text. */
export class Claims {
  private readonly evidence: Evidence;
  private readonly byWriting = new Map<Writing, Passage[]>();

  constructor(evidence: Evidence) {
    this.evidence = evidence;
    for (const { writing, passage } of evidence.sent) {
      if (writing) this.byWriting.set(writing, [...(this.byWriting.get(writing) ?? []), passage]);
    }
  }

  /** The claim of a text that is the answer if `field` holds the answer. Undefined where it never left. */
  ofWriting(writing: Writing, field: string): Claim | undefined {
    const own = this.passagesOf(writing, field);
    const { run, kind, said } = writing;
    if (isCall(run)) {
      // Only its parsed result shows that a tool call was structured output.
      const isParsed =
        own.some(({ firstObject }) => firstObject) ||
        this.evidence.results.some((result) => result.writing === writing);
      const isStructured = kind === 'reply' && (run.details.structured === true || (!said.firstText && isParsed));
      return claim({ writing, call: run, isRewrite: false, isStructured, passages: own, length: lengthOf(writing) });
    }
    const original = kind === 'canned' ? this.original(said.head, said.firstText) : undefined;
    // Where the call's own tokens went out first, that is when the user began to read.
    const reply = original && this.evidence.sent.find((sent) => sent.writing?.run === original)?.writing;
    const passages = reply ? [...own, ...this.passagesOf(reply, field)] : own;
    return claim({
      writing,
      call: original,
      isRewrite: original !== undefined,
      isStructured: false,
      passages,
      length: lengthOf(writing),
    });
  }

  ofSent({ writing, passage }: Sent): Claim | undefined {
    if (writing) return this.ofWriting(writing, passage.field);
    const { head, firstText, length } = passage.said;
    const original = this.original(head, firstText) ?? this.writingMeanwhile(firstText);
    return claim({
      writing,
      call: original,
      isRewrite: original !== undefined,
      isStructured: false,
      passages: [passage],
      length,
    });
  }

  /** A draft that a node put in one field of the state is not yet the answer that ends up in another. */
  private passagesOf(writing: Writing, field: string): Passage[] {
    const passages = this.byWriting.get(writing) ?? [];
    if (passages.length === 0) return passages;
    const elsewhere = this.evidence.updates.filter((update) => update.writing === writing && update.field !== field);
    const kept = passages.filter((passage) => !elsewhere.some((update) => update.field === passage.field));
    // A heartbeat's status may be the same word as a very short answer.
    const named = kept.filter(isInTextField);
    if (this.evidence.isSocket && writing.said.length < DISTINCTIVE_LENGTH && named.length > 0) return named;
    // Another field may begin with the same letters by chance.
    const enough = Math.min(DISTINCTIVE_LENGTH, Math.max(...kept.map(({ said }) => said.rawLength)));
    return kept.filter(({ said, firstObject }) => firstObject || said.firstValue || said.rawLength >= enough);
  }

  /** The latest call whose first words are most of those in `head`. */
  private original(head: string, at: Instant | undefined): Call | undefined {
    const shown = head.toLowerCase();
    return this.evidence.calls.slice(-RECENT).findLast(({ said }) => {
      if (!at || !said.firstText || said.firstText.at > at.at || said.calledTool) return false;
      const written = said.head.toLowerCase();
      const words = written.match(WORD) ?? [];
      const shared = words.filter((word) => shown.includes(word));
      return written === shown || (words.length >= MIN_WORDS && shared.length > words.length * SHARE_OF_WORDS);
    });
  }

  /** Unknown text that flows while a call is writing, and none of that call's own does, is that call's text rewritten. */
  private writingMeanwhile(at: Instant | undefined): Call | undefined {
    const call = this.evidence.calls.findLast((call) => {
      const from = firstAnswer(call.said, call.details.structured);
      return at && from && from.at <= at.at && at.at < (call.end?.at ?? Infinity);
    });
    return this.evidence.sent.some(({ writing }) => writing?.kind === 'reply' && writing.run === call)
      ? undefined
      : call;
  }
}

/** Undefined where none of the passages has any text. */
function claim(text: Omit<Claim, 'at'>): Claim | undefined {
  const times = text.passages.flatMap((passage) => passage.firstAnswer(text.isStructured) ?? []);
  return times.length > 0 ? Object.assign(text, { at: times.reduce(earlier) }) : undefined;
}

/** How long a text would have become is unknown where it was cut off, and so is the size of a tool call's arguments. */
function lengthOf({ kind, run, said }: Writing): number {
  return kind === 'reply' && (run.outcome?.status !== 'completed' || !said.firstText) ? Infinity : said.length;
}
