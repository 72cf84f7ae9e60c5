import { type Part, Transcript } from '../record/text/transcript.ts';
import type { ChatEvent, EventOrigin } from './protocol.ts';
import type { CallLabels, CallOrigin } from './sources.ts';

const NO_CLOCK = { now: (): number => 0 };

/** Who is speaking, as far as that is known. `labels` stand in for the call's own. */
export interface Speaker {
  call?: CallOrigin | undefined;
  node?: string | undefined;
  labels?: CallLabels | undefined;
  /** Tells by its first text whether what it says must wait to be the final reply. */
  isHeld?: ((text: string) => boolean) | undefined;
}

/** Turns what one speaker says into events, as it comes. */
export class LiveText {
  readonly call: CallOrigin | undefined;
  readonly transcript = new Transcript(NO_CLOCK);
  /** The text that was sent, or that `answerFrom` kept from the page. */
  settled = '';
  private readonly origin: EventOrigin = {};
  private readonly labels: CallLabels | undefined;
  private readonly send: (event: ChatEvent) => void;
  private readonly holds: Speaker['isHeld'];
  private isHeld: boolean | undefined;

  constructor({ call, node = call?.node, labels = call, isHeld }: Speaker, send: LiveText['send']) {
    this.call = call;
    this.labels = labels;
    this.send = send;
    this.holds = isHeld;
    if (call) this.origin.call = call.id;
    if (node) this.origin.node = node;
    this.transcript.listener = (part, text) => this.heard(part, text);
  }

  /** A string parser drops the phase, so commentary is known by its place in the call's text. */
  string(text: string): void {
    const commentaryEnd = this.call?.said.commentaryEnd;
    if (commentaryEnd) this.transcript.commentary(this.transcript.rawLength < commentaryEnd);
    this.transcript.text(text);
  }

  private heard(part: Part, text: string): void {
    const { call, labels, origin } = this;
    if (labels?.isUnstreamed) return;
    if (part === 'text') {
      this.isHeld ??= this.holds?.(text);
      if (this.isHeld) return;
      this.settled += text;
    }
    // Structured output may come as a tool call. Its arguments are a reply only where `answerFrom` says so.
    if (part === 'arguments' && !(call?.isStructured && labels?.isSelected)) return;
    if (part === 'tool') {
      if (!call?.isStructured) this.send({ type: 'tool', name: text, ...origin });
    } else if (labels?.isSelected !== false) {
      this.send({ type: part === 'reasoning' ? 'reasoning' : 'text', text, ...origin });
    }
  }
}
