import { StringDecoder } from 'node:string_decoder';
import type { Instant } from '../../record/clock.ts';
import type { LiveRequest } from '../live-request.ts';
import { Inflater } from './inflater.ts';
import { ResponseText } from './response-text.ts';

/** A response of HTTP/1, or a stream of HTTP/2. */
export interface Outgoing {
  readonly destroyed: boolean;
  readonly writableEnded: boolean;
  readonly sentHeaders?: Record<string, unknown>;
  /** The headers as they were sent. `getHeader` does not know of those that were given to `writeHead`. */
  readonly _header?: string | null;
  once(event: 'close', listener: () => void): unknown;
}

export function sentHeader({ sentHeaders, _header }: Outgoing, name: string): string | undefined {
  if (sentHeaders)
    return Object.entries(sentHeaders)
      .find(([key]) => key.toLowerCase() === name)?.[1]
      ?.toString();
  const start = _header?.toLowerCase().indexOf(`\r\n${name}:`) ?? -1;
  return start < 0 ? undefined : _header?.slice(start + name.length + 3, _header.indexOf('\r\n', start + 2)).trim();
}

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

  /** `request` is absent until a run has started. */
  wrote(chunk: unknown, encoding: unknown, request: LiveRequest | undefined): void {
    if (typeof chunk !== 'string' && !(chunk instanceof Uint8Array)) return;
    const { inflater } = this;
    if (request?.isMeasured) this.text ??= new ResponseText(request.record, sentHeader(this.outgoing, 'content-type'));
    const at = this.text?.isLooking() ? request?.record.now() : undefined;
    if (!at && !inflater) return;
    const isText =
      typeof chunk === 'string' && !inflater && (typeof encoding !== 'string' || /^utf-?8$/i.test(encoding));
    const data =
      typeof chunk !== 'string' || isText
        ? chunk
        : Buffer.from(chunk, typeof encoding === 'string' ? (encoding as BufferEncoding) : 'utf8');
    if (inflater) inflater.push(data as Uint8Array, at);
    else this.read(data, at);
  }

  /** Calls `done` once all that was written has been read. */
  end(done: () => void): void {
    if (this.inflater) this.inflater.end(done);
    else done();
  }

  private read(data: string | Uint8Array, at: Instant | undefined): void {
    if (typeof data !== 'string') this.decoder ??= new StringDecoder();
    const text = typeof data === 'string' ? data : (this.decoder as StringDecoder).write(data);
    if (at) this.text?.read(text, at);
  }
}
