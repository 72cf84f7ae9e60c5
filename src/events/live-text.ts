import { type MessageSink, type Part, Transcript } from '../record/text/transcript.ts';
import type { ChatEvent, EventOrigin } from './protocol.ts';
import type { CallOrigin } from './sources.ts';

const NO_CLOCK = { now: (): number => 0 };

/** Turns what one source says into events, as it comes. */
export class LiveText {
  readonly call: CallOrigin | undefined;
  readonly transcript = new Transcript(NO_CLOCK);
  /** All its text, whether or not that was sent. */
  text = '';
  private readonly origin: EventOrigin = {};
  private readonly isWithheld: boolean;
  private readonly send: (event: ChatEvent) => void;

  constructor(call: CallOrigin | undefined, node: string | undefined, isWithheld: boolean, send: LiveText['send']) {
    this.call = call;
    this.isWithheld = isWithheld;
    this.send = send;
    if (call) this.origin.call = call.id;
    if (call?.node ?? node) this.origin.node = call?.node ?? node;
    this.transcript.listener = (part, text) => this.heard(part, text);
  }

  get sink(): MessageSink {
    return this.transcript;
  }

  /** A string parser drops the phase, so commentary is known by its place in the call's text. */
  string(text: string): void {
    const commentaryEnd = this.call?.said.commentaryEnd;
    if (commentaryEnd) this.transcript.commentary(this.transcript.rawLength < commentaryEnd);
    this.transcript.text(text);
  }

  private heard(part: Part, text: string): void {
    const { call, origin } = this;
    // The arguments of a call for structured output are its result.
    if (call?.isStructured ? part === 'tool' : part === 'arguments') return;
    if (part === 'tool') {
      if (!call?.isUnstreamed) this.send({ type: 'tool', name: text, ...origin });
      return;
    }
    if (part !== 'reasoning') this.text += text;
    if (!this.isWithheld) this.send({ type: part === 'reasoning' ? 'reasoning' : 'text', text, ...origin });
  }
}
