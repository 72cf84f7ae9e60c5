import { hasVisibleText } from './visible.ts';

const OPEN = '<think>';
const CLOSE = '</think>';

export interface ThinkSink {
  thought(text: string): void;
  spoken(text: string): void;
}

/** Takes a leading `<think>…</think>` out of text whose tags may be split over pieces. */
export class ThinkFilter {
  private state: 'start' | 'thinking' | 'past' = 'start';
  /** What may turn out to be the first part of a tag. */
  private held = '';
  private readonly sink: ThinkSink;

  constructor(sink: ThinkSink) {
    this.sink = sink;
  }

  /** True while visible text is held back because it may open a `<think>`. */
  get isUndecided(): boolean {
    return this.state === 'start' && this.held !== '';
  }

  push(piece: string): void {
    if (this.state === 'past') this.sink.spoken(piece);
    else if (this.state === 'start') this.atStart(this.held + piece);
    else this.whileThinking(this.held + piece);
  }

  flush(): void {
    if (this.isUndecided) this.release(this.held);
  }

  private atStart(text: string): void {
    const tagAt = text.indexOf('<');
    if (hasVisibleText(tagAt < 0 ? text : text.slice(0, tagAt))) this.release(text);
    else if (tagAt < 0) this.sink.spoken(text);
    else if (text.startsWith(OPEN, tagAt)) {
      this.state = 'thinking';
      this.whileThinking(text.slice(tagAt + OPEN.length));
    } else if (OPEN.startsWith(text.slice(tagAt))) this.held = text;
    else this.release(text);
  }

  private whileThinking(text: string): void {
    const closeAt = text.indexOf(CLOSE);
    if (closeAt >= 0) {
      this.sink.thought(text.slice(0, closeAt));
      this.release(text.slice(closeAt + CLOSE.length));
      return;
    }
    const tagAt = text.lastIndexOf('<');
    this.held = tagAt >= 0 && CLOSE.startsWith(text.slice(tagAt)) ? text.slice(tagAt) : '';
    this.sink.thought(text.slice(0, text.length - this.held.length));
  }

  private release(text: string): void {
    this.state = 'past';
    this.held = '';
    this.sink.spoken(text);
  }
}
