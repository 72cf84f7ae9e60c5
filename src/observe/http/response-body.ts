import { StringDecoder } from 'node:string_decoder';
import type { Instant } from '../../record/clock.ts';
import type { LiveRequest } from '../live-request.ts';
import { Inflater } from './inflater.ts';
import { type Outgoing, sentHeader } from './outgoing.ts';
import { ResponseText } from './response-text.ts';

/** A large write is decoded in pieces, so that no copy of it is made, and reading can stop partway. */
const PIECE_LENGTH = 64 * 1024;
const UTF_8 = /^utf-?8$/i;

/** Reads what is written to a client, but only while there is text to look for in it. None of it is kept. */
export class ResponseBody {
  private readonly outgoing: Outgoing;
  private readonly inflater: Inflater<Instant> | undefined;
  private decoder: StringDecoder | undefined;
  private text: ResponseText | undefined;

  constructor(outgoing: Outgoing) {
    this.outgoing = outgoing;
    const encoding = sentHeader(outgoing, 'content-encoding')?.toLowerCase();
    if (encoding && encoding !== 'identity')
      this.inflater = new Inflater(encoding, (bytes, at) => this.read(bytes, at));
  }

  get isCompressed(): boolean {
    return this.inflater !== undefined;
  }

  /** `request` is absent until a run has started. */
  wrote(chunk: unknown, encoding: unknown, request: LiveRequest | undefined): void {
    if (typeof chunk !== 'string' && !(chunk instanceof Uint8Array)) return;
    const { inflater } = this;
    if (!this.text && request?.isMeasured)
      this.text = new ResponseText(request.record, sentHeader(this.outgoing, 'content-type'));
    const at = this.text?.isLooking() ? request?.record.now() : undefined;
    if (!at && !inflater) return;
    const charset = typeof encoding === 'string' && !UTF_8.test(encoding) ? (encoding as BufferEncoding) : undefined;
    const data = typeof chunk === 'string' && (inflater || charset) ? Buffer.from(chunk, charset) : chunk;
    if (inflater) inflater.push(data as Uint8Array, at);
    else this.read(data, at);
  }

  /** Calls `done` once all that was written has been read. */
  end(done: () => void): void {
    if (this.inflater) this.inflater.end(done);
    else done();
  }

  private read(data: string | Uint8Array, at: Instant | undefined): void {
    const { text } = this;
    if (!at || !text) return;
    for (let from = 0; from < data.length && text.hasPatience(); from += PIECE_LENGTH) {
      const to = from + PIECE_LENGTH;
      text.read(typeof data === 'string' ? data.slice(from, to) : this.decode(data.subarray(from, to)), at);
    }
  }

  private decode(bytes: Uint8Array): string {
    this.decoder ??= new StringDecoder();
    return this.decoder.write(bytes);
  }
}
