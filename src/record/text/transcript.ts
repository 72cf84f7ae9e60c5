import { FirstValueFinder } from './first-value.ts';
import { ThinkFilter, type ThinkSink } from './think-filter.ts';
import { hasVisibleText } from './visible.ts';

/** Enough to tell one call's text from another's; nothing more is kept, so memory does not grow with a stream. */
export const HEAD_LENGTH = 96;
const OPENS_JSON = /^[{[`]/;

export type Part = 'text' | 'reasoning' | 'tool' | 'arguments';

/** Is told what a message holds, in order. */
export interface MessageSink {
  text(text: string): void;
  reasoning(text: string): void;
  /** Whether the text that follows is commentary on the work, and not the answer. */
  commentary(isCommentary: boolean): void;
  /** `name` comes with a call's first part only. */
  toolCall(name: string | undefined, args: string): void;
  /** A tool that the provider runs itself, within the call. */
  serverTool(name: string): void;
}

export interface TranscriptClock<Time> {
  now(): Time;
  /** The latest activity, and how long the reader has waited for pieces by then. Without these no stall is taken. */
  readonly last?: number;
  readonly waited?: number;
}

/** When each kind of content first came from one source. `Time` is whatever `clock` tells. */
export class Transcript<Time> implements MessageSink, ThinkSink {
  firstReasoning: Time | undefined;
  firstToolCall: Time | undefined;
  /** Answer text or commentary. */
  firstVisible: Time | undefined;
  firstText: Time | undefined;
  /** The first non-empty value, where the text or a tool call's arguments are JSON. */
  firstValue: Time | undefined;
  /** The top-level key that holds that value. */
  valueKey: string | undefined;
  isJson = false;
  /** Whether the application has a tool to run. */
  calledTool = false;
  /** Whether the provider ran a tool of its own. */
  calledServerTool = false;
  /** The start of the answer text. */
  head = '';
  /** Of the answer text. Like `rawLength`, it leaves out leading white space. */
  length = 0;
  /** The start of the text as it came, with inline reasoning and commentary. */
  rawHead = '';
  rawLength = 0;
  /** Where in the raw text the commentary ends. */
  commentaryEnd = 0;
  /** The longest that the reader waited between two pieces of text, and when that wait ended. */
  stallMs: number | undefined;
  stallEndedAt = 0;
  listener: ((part: Part, text: string) => void) | undefined;

  private readonly clock: TranscriptClock<Time>;
  private readonly think = new ThinkFilter(this);
  private inCommentary = false;
  private undecidedSince: Time | undefined;
  private lastPieceAt = Number.NaN;
  private waitedForLastPiece = Number.NaN;
  private json: FirstValueFinder | undefined;

  constructor(clock: TranscriptClock<Time>) {
    this.clock = clock;
  }

  text(text: string): void {
    if (text === '') return;
    this.rawLength += (this.rawLength === 0 ? text.trimStart() : text).length;
    if (this.rawHead.length < HEAD_LENGTH) this.rawHead = extendHead(this.rawHead, text);
    if (this.inCommentary) {
      this.commentaryEnd = this.rawLength;
      if (hasVisibleText(text)) this.firstVisible ??= this.clock.now();
      this.listener?.('reasoning', text);
      return;
    }
    this.think.push(text);
    if (this.think.isUndecided) this.undecidedSince ??= this.clock.now();
  }

  reasoning(text: string): void {
    if (text === '') return;
    if (hasVisibleText(text)) this.firstReasoning ??= this.clock.now();
    this.listener?.('reasoning', text);
  }

  commentary(isCommentary: boolean): void {
    this.inCommentary = isCommentary;
  }

  toolCall(name: string | undefined, args: string): void {
    this.firstToolCall ??= this.clock.now();
    if (name !== undefined) {
      this.calledTool = true;
      this.listener?.('tool', name);
    }
    // Anthropic's adapter passes on a server tool's arguments as a call that is never named.
    if (args === '' || !this.calledTool) return;
    this.findValue(args);
    if (this.firstText === undefined && this.firstValue !== undefined) this.pieceCame();
    this.listener?.('arguments', args);
  }

  serverTool(name: string): void {
    this.calledServerTool = true;
    this.firstToolCall ??= this.clock.now();
    this.listener?.('tool', name);
  }

  thought(text: string): void {
    this.undecidedSince = undefined;
    this.reasoning(text);
  }

  spoken(text: string): void {
    if (text === '') return;
    this.length += (this.length === 0 ? text.trimStart() : text).length;
    if (this.head.length < HEAD_LENGTH) this.head = extendHead(this.head, text);
    if (this.firstText === undefined && hasVisibleText(text)) {
      // A `<` that opened no `<think>` was on the screen from when it came.
      this.firstText = this.undecidedSince ?? this.clock.now();
      this.firstVisible ??= this.firstText;
      this.isJson = OPENS_JSON.test(this.head);
    }
    if (this.isJson) this.findValue(text);
    if (this.firstText !== undefined) this.pieceCame();
    this.listener?.('text', text);
  }

  /** Reads no clock: whoever delivered the piece has just done so. */
  pieceCame(): void {
    const { waited = Number.NaN, last = 0 } = this.clock;
    // All the text of one chunk is one piece.
    if (last === this.lastPieceAt) return;
    this.lastPieceAt = last;
    // It is NaN for the first piece.
    const gap = waited - this.waitedForLastPiece;
    this.waitedForLastPiece = waited;
    if (!(gap > (this.stallMs ?? -1))) return;
    this.stallMs = gap;
    this.stallEndedAt = last;
  }

  end(): void {
    this.think.flush();
  }

  private findValue(json: string): void {
    if (this.firstValue !== undefined) return;
    this.json ??= new FirstValueFinder();
    if (!this.json.push(json)) return;
    this.firstValue = this.clock.now();
    this.valueKey = this.json.key;
  }
}

function extendHead(head: string, text: string): string {
  const piece = head === '' ? text.trimStart() : text;
  const room = HEAD_LENGTH - head.length;
  // V8 keeps a whole string alive for as long as a slice of it is. Joining two parts makes a copy.
  return piece.length <= room ? head + piece : [head + piece[0], piece.slice(1, room)].join('');
}
