import type { Transform } from 'node:stream';
import { guarded } from '../../emit/diagnostics.ts';

/** Compressed bytes that are held while nothing is looked for in them. Past this, the response is not read. */
const MAX_HELD_BYTES = 256 * 1024;

const DECOMPRESSORS = new Map([
  ['gzip', 'createUnzip'],
  ['deflate', 'createUnzip'],
  ['br', 'createBrotliDecompress'],
  ['zstd', 'createZstdDecompress'],
]);

/** Decompresses a response as a client would, and says of each piece which write made it legible. */
export class Inflater<Time> {
  private readonly encoding: string;
  private readonly onBytes: (bytes: Uint8Array, at: Time | undefined) => void;
  private stream: Transform | undefined;
  private held: Uint8Array[] = [];
  private heldBytes = 0;
  /** Of the writes that are being decompressed, oldest first. */
  private readonly times: (Time | undefined)[] = [];
  private hasGivenUp = false;
  private onIdle: (() => void) | undefined;

  constructor(encoding: string, onBytes: Inflater<Time>['onBytes']) {
    this.encoding = encoding;
    this.onBytes = onBytes;
  }

  /** With no time, nothing is wanted from these bytes. Those that follow cannot be read without them. */
  push(bytes: Uint8Array, at: Time | undefined): void {
    if (this.hasGivenUp) return;
    // The application may use its buffer again.
    const copy = Buffer.from(bytes);
    if (at === undefined) {
      this.held.push(copy);
      this.heldBytes += copy.length;
      if (this.heldBytes > MAX_HELD_BYTES) this.giveUp();
      return;
    }
    if (this.held.length > 0) this.write(Buffer.concat(this.held), undefined);
    this.held = [];
    this.heldBytes = 0;
    this.write(copy, at);
  }

  end(done: () => void): void {
    this.onIdle = done;
    if (this.times.length === 0) this.giveUp();
  }

  private write(bytes: Uint8Array, at: Time | undefined): void {
    this.stream ??= this.open();
    const { stream } = this;
    if (!stream || stream.writableLength > 16 * MAX_HELD_BYTES) {
      this.giveUp();
      return;
    }
    this.times.push(at);
    stream.write(bytes, () => {
      // What it still buffers came from this write too.
      while (stream.read() !== null);
      this.times.shift();
      if (this.times.length === 0 && this.onIdle) this.giveUp();
    });
  }

  private open(): Transform | undefined {
    const zlib = process.getBuiltinModule('node:zlib') as unknown as Record<string, (() => Transform) | undefined>;
    return zlib[DECOMPRESSORS.get(this.encoding) ?? '']?.()
      .on('data', (bytes) => guarded('reading a response', () => this.onBytes(bytes, this.times[0])))
      .on('error', () => this.giveUp());
  }

  private giveUp(): void {
    const { onIdle } = this;
    this.hasGivenUp = true;
    this.onIdle = undefined;
    this.held = [];
    this.times.length = 0;
    this.stream?.destroy();
    onIdle?.();
  }
}
