import type { Status } from '../attributes.ts';
import type { Clock, Instant } from './clock.ts';
import { BARE, type IsUseful, isForUser, isInTextField, Passage, type PassageHost } from './passage.ts';
import type { MessageSink } from './text/transcript.ts';
import { hasVisibleText } from './text/visible.ts';
import { DISTINCTIVE_LENGTH, isGrowing, RECENT, type Writing, type Writings } from './writings.ts';

/** A state or a wire format can have any number of fields, and of texts that nobody here wrote. */
const MAX_FIELDS = 256;
const MAX_UNKNOWN_PASSAGES = 256;
const MAX_WRITES = 1_024;

/** What has left by one way out. */
export interface Departures {
  readonly chunks: number;
  readonly firstChunk: Instant | undefined;
  /** When a line about the work's progress first left. */
  readonly firstProgress: Instant | undefined;
  /** What the chunks themselves said of how the request ended. */
  readonly reportedStatus: Status | undefined;
  /** Another process sent the text of more than one call. */
  readonly mixesCalls: boolean;
  /** At a socket, when content was written while there was text to look for. */
  readonly writes: readonly Instant[];
  /** In the order that they began. */
  readonly passages: readonly Passage[];
}

export interface ExitHost {
  readonly clock: Clock;
  readonly writings: Writings;
  readonly isUseful: IsUseful | undefined;
}

/**
 * A way out of a request: a stream's reader, a return value, a socket. It sorts the text that leaves into passages, each
 * from one writing, so that the answer can be chosen in hindsight.
 */
export class Exit implements Departures, PassageHost {
  chunks = 0;
  firstChunk: Instant | undefined;
  firstProgress: Instant | undefined;
  /** How long its reader has waited for chunks, in all. NaN where the reads are not seen. */
  waited = 0;
  reportedStatus: Status | undefined;
  mixesCalls = false;
  readonly writes: Instant[] = [];
  readonly passages: Passage[] = [];

  private readonly host: ExitHost;
  private readonly current = new Map<string, Passage>();
  private readonly byWriting = new Map<Writing, Passage[]>();
  private unknown = 0;
  private chunkAt: Instant | undefined;

  constructor(host: ExitHost) {
    this.host = host;
  }

  get isUseful(): IsUseful | undefined {
    return this.host.isUseful;
  }

  get last(): number {
    return this.host.clock.last;
  }

  /** All that one chunk holds leaves at one moment. */
  now(): Instant {
    this.chunkAt ??= this.host.clock.now();
    return this.chunkAt;
  }

  /** What follows is in a chunk of a stream, which leaves now. */
  chunk(waitedMs = Number.NaN): void {
    this.chunks++;
    this.waited += waitedMs;
    this.moment();
    this.firstChunk ??= this.now();
  }

  /** What follows left in no stream, at `at` or else now. */
  moment(at?: Instant): void {
    this.chunkAt = at;
  }

  contentWritten(): void {
    const now = this.now();
    if (this.writes.length < MAX_WRITES && this.writes.at(-1) !== now) this.writes.push(now);
  }

  progressShown(): void {
    this.firstProgress ??= this.now();
  }

  reported(status: Status | undefined): void {
    this.reportedStatus = status;
  }

  /** The passage for text that is known to be this writing's. */
  passageOf(writing: Writing, field: string): Passage {
    const passage = this.find(writing, field) ?? this.open(field, writing);
    this.current.set(field, passage);
    return passage;
  }

  /** The passage that reasoning, tool calls and further pieces in this field belong to. */
  sinkOf(field: string): MessageSink {
    return (this.current.get(field) ?? this.open(field, undefined)).said;
  }

  /** A piece of text that comes with no word on its source. It may also be a whole text, or one that has grown. */
  text(field: string, text: string, onlyIfWritten = false): void {
    const current = this.current.get(field);
    if (current?.continuesWith(text) || !hasVisibleText(text)) current?.append(text);
    else if (current || this.current.size < MAX_FIELDS) this.otherText(field, text, current, onlyIfWritten);
  }

  /** A whole text, such as a finished message, which may have left in this field before. */
  whole(field: string, text: string, writing = this.host.writings.ofWhole(text)): void {
    const current = this.current.get(field);
    const isRepeat = !writing && current?.said.rawHead && text.trimStart().startsWith(current.said.rawHead);
    if (isRepeat || !hasVisibleText(text)) return;
    const passage = writing ? this.passageOf(writing, field) : this.open(field, undefined);
    if (passage.said.rawHead === '') passage.append(text);
  }

  /** The text that follows in this field is from another source than the text before it. */
  sourceChanged(field: string): void {
    this.mixesCalls ||= Boolean(this.current.get(field)?.said.firstText);
    this.current.delete(field);
  }

  /** Whether a recent text that nobody here wrote begins as `piece` does. With a `field`, only texts in that one count. */
  hasUnsourced(piece: string, field?: string): boolean {
    const { passages } = this;
    const start = piece.trimStart().slice(0, DISTINCTIVE_LENGTH);
    for (let index = Math.max(0, passages.length - RECENT); start !== '' && index < passages.length; index++) {
      const passage = passages[index] as Passage;
      const { head } = passage.said;
      if (passage.writing || head === '' || (field ?? passage.field) !== passage.field) continue;
      if (head.startsWith(start) || start.startsWith(head)) return true;
    }
    return false;
  }

  /** `piece` opens a text that nobody here wrote, and so does not go on from other such text in its field. */
  unsourcedBegins(field: string, piece: string): void {
    if (!this.current.get(field)?.writing && !this.hasUnsourced(piece, field)) this.current.delete(field);
  }

  hasSeen(writing: Writing, field: string): boolean {
    return this.find(writing, field) !== undefined;
  }

  /** Whether any of what left is a writing, or is where applications put a reply. */
  holdsReply(): boolean {
    return this.passages.some(({ writing, field, said }) => writing || (said.firstText && isForUser(field)));
  }

  /** Whether a recent writing that has not left here could still turn out to be the answer. */
  awaitsText(): boolean {
    if (this.isUseful) return true;
    const { all } = this.host.writings;
    let longestFound = -1;
    let longestMissing = -1;
    // This is asked at every write to a socket, so it makes no lists.
    for (let index = Math.max(0, all.length - RECENT); index < all.length; index++) {
      const writing = all[index] as Writing;
      const { length } = writing.said;
      // A few characters in a field of another name may be a label, or a status that is the same by chance.
      const isSure = length >= DISTINCTIVE_LENGTH || this.byWriting.get(writing)?.some(isInTextField);
      if (isSure && this.hasFound(writing)) longestFound = Math.max(longestFound, length);
      else if (writing.kind !== 'tool')
        longestMissing = Math.max(longestMissing, isGrowing(writing) ? Infinity : length);
    }
    return longestFound < 0 || longestMissing * 2 >= longestFound;
  }

  hasFoundAny(): boolean {
    return [...this.byWriting.keys()].some((writing) => this.hasFound(writing));
  }

  /** Whether enough of the writing has left to be sure that it is that writing. */
  hasFound(writing: Writing): boolean {
    const enough = isGrowing(writing)
      ? DISTINCTIVE_LENGTH
      : Math.min(DISTINCTIVE_LENGTH, writing.said.head.trim().length);
    return this.byWriting.get(writing)?.some(({ said }) => said.rawLength >= enough) ?? false;
  }

  end(): void {
    for (const passage of this.passages) passage.end();
  }

  private otherText(field: string, text: string, current: Passage | undefined, onlyIfWritten: boolean): void {
    const { writings } = this.host;
    const isFree = (writing: Writing): boolean => !this.find(writing, field)?.said.rawHead;
    const whole = text.trimStart();
    // A state repeats its fields at every step, and parsed JSON repeats them as they grow.
    const repeats = field !== BARE && current?.said.rawHead && whole.startsWith(current.said.rawHead);
    if (current && !repeats && this.reconsider(current, text, isFree)) return;

    const writing = writings.openedBy(text, isFree) ?? writings.ofWhole(text);
    // Parsed JSON shows whose it is only once it has grown a little.
    if (repeats && writing && !current.writing && isGrowing(writing) && isFree(writing)) {
      this.assign(current, writing);
      current.append(whole.slice(current.said.rawLength));
    } else if (writing && isFree(writing)) this.passageOf(writing, field).append(text);
    else if (repeats) current.append(whole.slice(current.said.rawLength));
    else if (writing ? field !== BARE : onlyIfWritten) return;
    else if (current?.writing ? isGrowing(current.writing) : current?.epoch === writings.epoch) current?.append(text);
    else this.open(field, undefined).append(text);
  }

  /** One token can open two texts. True where `text`, the piece after it, shows that the passage is another's. */
  private reconsider(passage: Passage, text: string, isFree: (writing: Writing) => boolean): boolean {
    const { writings } = this.host;
    const { writing, said } = passage;
    if (said.rawHead === '' || said.rawLength >= DISTINCTIVE_LENGTH) return false;
    const rightful = writings.openedBy(said.rawHead + text, isFree);
    const wasMistaken = writing && !this.hasFound(writing) && !writings.openedBy(text, isFree);
    if (!rightful && !wasMistaken) return false;
    this.assign(passage, rightful);
    passage.append(text);
    return true;
  }

  private find(writing: Writing, field: string): Passage | undefined {
    return this.byWriting.get(writing)?.find((passage) => passage.field === field);
  }

  private open(field: string, writing: Writing | undefined): Passage {
    const passage = new Passage(this, field, undefined, this.host.writings.epoch);
    this.passages.push(passage);
    this.current.set(field, passage);
    if (writing) this.assign(passage, writing);
    else if (++this.unknown > 2 * MAX_UNKNOWN_PASSAGES) this.forgetOldUnknown();
    return passage;
  }

  private assign(passage: Passage, writing: Writing | undefined): void {
    const before = passage.writing && this.byWriting.get(passage.writing);
    before?.splice(before.indexOf(passage), 1);
    passage.writing = writing;
    if (writing) this.byWriting.set(writing, [...(this.byWriting.get(writing) ?? []), passage]);
  }

  /** The first passages give the marks for anything visible, and the last may be the answer. */
  private forgetOldUnknown(): void {
    const all = this.passages.splice(0);
    for (const [index, passage] of all.entries()) {
      if (passage.writing || index < RECENT || index >= all.length - MAX_UNKNOWN_PASSAGES) this.passages.push(passage);
    }
    this.unknown = MAX_UNKNOWN_PASSAGES;
  }
}
