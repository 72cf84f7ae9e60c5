import type { Instant } from './clock.ts';
import { firstAnswer } from './runs.ts';
import { type Part, Transcript, type TranscriptClock } from './text/transcript.ts';
import { DISTINCTIVE_LENGTH, isGrowing, type Writing } from './writings.ts';

/** Text that came in no field: a bare string, or a piece of a bare message. */
export const BARE = '';
/** A model's tokens, which a graph or an event stream passes on whether or not they are meant for the user. */
export const TOKENS = '(tokens)';
/** The list of a conversation's messages. */
export const MESSAGES = '(messages)';
export const TOOL_RESULT = '(tool result)';

const ANSWER_FIELD = /^(final_?)?(answer|output|response|result|reply|message|text|content|generation|parsed)$/i;

/** Whether this is where applications usually put what the user is to read. */
export function isForUser(field: string): boolean {
  return field === BARE || field === MESSAGES || ANSWER_FIELD.test(field);
}

/** The same in a wire format, whose field may carry a piece of the text. */
export function isInTextField({ field }: Passage): boolean {
  return isForUser(field) || /^(token|delta|chunk)$/i.test(field);
}

/** `isUseful` is not asked about more text than this, so that a check that never passes holds bounded memory. */
const MAX_USEFUL_TEXT = 1_000_000;

export type IsUseful = (text: string, partial: object | undefined, writing: Writing | undefined) => boolean;

export interface PassageHost extends TranscriptClock<Instant> {
  readonly isUseful: IsUseful | undefined;
}

/** Text that left the request in one field, from one source. */
export class Passage {
  readonly field: string;
  /** Where the text came from, if that is known. */
  writing: Writing | undefined;
  readonly said: Transcript<Instant>;
  /** The writings' epoch when it began. */
  readonly epoch: number;
  /** When the object that its call's JSON was parsed into first left. */
  firstObject: Instant | undefined;
  firstUseful: Instant | undefined;
  private textSoFar = '';
  private readonly host: PassageHost;

  constructor(host: PassageHost, field: string, writing: Writing | undefined, epoch: number) {
    this.host = host;
    this.field = field;
    this.writing = writing;
    this.epoch = epoch;
    this.said = new Transcript(host);
    if (host.isUseful) this.said.listener = (part, text) => this.heard(part, text);
  }

  /** When its reader first had something to read. */
  firstAnswer(structured = this.isStructured): Instant | undefined {
    return firstAnswer(this.said, structured) ?? this.firstObject;
  }

  /** Whether `text` is what its writing goes on with. */
  continuesWith(text: string): boolean {
    const { writing, said } = this;
    if (!writing) return false;
    if (said.rawLength >= DISTINCTIVE_LENGTH && isGrowing(writing)) return true;
    // The application may have taken inline reasoning out.
    const isRaw = writing.said.rawHead.startsWith(said.rawHead);
    const head = isRaw ? writing.said.rawHead : writing.said.head;
    const offset = said.rawLength;
    const piece = offset === 0 ? text.trimStart() : text;
    if (offset < head.length) return head.startsWith(piece.slice(0, head.length - offset), offset);
    return isGrowing(writing) || offset + piece.length <= (isRaw ? writing.said.rawLength : writing.said.length);
  }

  append(text: string): void {
    const commentaryEnd = this.writing?.said.commentaryEnd;
    // A string parser drops the phase, so commentary is known by its place in the call's text.
    if (commentaryEnd) this.said.commentary(this.said.rawLength < commentaryEnd);
    this.said.text(text);
  }

  object(object: object): void {
    this.firstObject ??= this.host.now();
    this.said.pieceCame();
    if (this.host.isUseful && !this.firstUseful) this.checkUseful(JSON.stringify(object), object);
  }

  end(): void {
    this.said.end();
    this.textSoFar = '';
  }

  private get isStructured(): boolean {
    return this.writing?.kind === 'reply' && this.writing.run.details.structured === true;
  }

  private heard(part: Part, text: string): void {
    const isAnswer = part === 'text' || (part === 'arguments' && this.isStructured);
    if (!isAnswer || this.firstUseful || this.textSoFar.length > MAX_USEFUL_TEXT) return;
    this.textSoFar += text;
    if (this.firstAnswer()) this.checkUseful(this.textSoFar, undefined);
  }

  private checkUseful(text: string, partial: object | undefined): void {
    // The mark is the hand-over, not the end of a slow check.
    const at = this.host.now();
    if (!this.host.isUseful?.(text, partial, this.writing)) return;
    this.firstUseful = at;
    this.textSoFar = '';
  }
}
