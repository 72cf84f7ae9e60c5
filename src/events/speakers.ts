import type { Fields } from '../fields.ts';
import { messageText } from '../observe/langchain/decode/message-text.ts';
import { readMessage } from '../observe/langchain/decode/read-message.ts';
import { LiveText, type Speaker } from './live-text.ts';
import type { ChatEvent } from './protocol.ts';
import type { CallOrigin, StreamSources } from './sources.ts';

/** Keeps the voices in one stream apart, and works out whose a piece is that comes with no envelope. */
export class Speakers {
  private readonly sources: StreamSources;
  private readonly send: (event: ChatEvent) => void;
  private readonly all = new Map<unknown, LiveText>();
  /** Whose the latest bare piece was. */
  private current: LiveText | undefined;
  /** White space does not show whose it is, so it waits for the text after it. */
  private blanks = '';

  constructor(sources: StreamSources, send: Speakers['send']) {
    this.sources = sources;
    this.send = send;
  }

  /** `describe` is asked once for each key. */
  get(key: unknown, describe: () => Speaker): LiveText {
    const speaker = this.all.get(key) ?? new LiveText(describe(), this.send);
    this.all.set(key, speaker);
    return speaker;
  }

  /** The key's next piece is another speaker's. */
  forget(key: unknown): void {
    const speaker = this.all.get(key);
    if (speaker) this.all.set(speaker, speaker).delete(key);
  }

  bareString(text: string): void {
    const piece = this.blanks + text;
    if (!(this.current && continues(this.current, piece))) {
      if (text.trim() === '') {
        this.blanks = piece;
        return;
      }
      const opened = this.sources.callOpenedBy(text, (id) => !this.all.get(id)?.transcript.rawLength);
      // A callback may tell of a token only after the stream has handed it over.
      if (opened || !this.current?.call?.isRunning()) this.turnTo(opened, () => text);
    }
    this.blanks = '';
    this.current?.string(piece);
  }

  bareMessage(message: Fields): void {
    const call = this.sources.callOf(message);
    // Only a call's first chunks lead to it. Those that follow are the same call's.
    const isNextChunk = !call && 'tool_call_chunks' in message;
    if (!isNextChunk || !this.current) this.turnTo(call, () => messageText(message).answer);
    readMessage(message, (this.current as LiveText).transcript);
  }

  /** Whether this very text has been sent, or kept from the page by `answerFrom`. */
  hasSettled(text: string): boolean {
    return [...this.all.values()].some(({ settled }) => settled.trim() === text.trim());
  }

  end(): void {
    this.current?.string(this.blanks);
    for (const { transcript } of this.all.values()) transcript.end();
  }

  private turnTo(call: CallOrigin | undefined, firstPiece: () => string): void {
    this.current = this.get(call?.id ?? 'bare', () => {
      // `nostream` hides tokens. A finished reply that is passed on in one piece has been let through on purpose.
      const isWhole = call && !call.isRunning() && isAllOf(call, firstPiece());
      return { call, labels: isWhole ? { isSelected: call.isSelected, isUnstreamed: false } : call };
    });
  }
}

/** Whether the piece is what the speaker's call wrote next, as far as the record's opening of its text can tell. */
function continues({ call, transcript: { rawLength: offset } }: LiveText, piece: string): boolean {
  if (!call || offset + piece.length > call.said.rawLength) return false;
  const expected = call.said.rawHead.slice(offset, offset + piece.length);
  return piece.startsWith(expected);
}

function isAllOf({ said }: CallOrigin, text: string): boolean {
  return text.trimStart().length >= said.rawLength;
}
