import type { Context } from '@opentelemetry/api';
import type { Fields } from '../../fields.ts';
import type { Scope } from '../scope.ts';
import type { StreamWatch } from '../stream-watch.ts';
import type { ModelCall } from './model-call.ts';
import { StreamedRun } from './streamed-run.ts';

type StartCall = (context: Context) => ModelCall | undefined;

/** A model's `stream`. */
export class StreamedCall extends StreamedRun {
  protected call: ModelCall | undefined;
  /** The watch on the application's stream, where that has this call's chunks and no others. */
  private fed: StreamWatch | undefined;
  private readonly startCall: StartCall;
  /** A text model yields bare strings, so its chunks are read where they are still whole. */
  private readonly readsChunks: boolean;

  constructor(source: AsyncGenerator, signal: AbortSignal | undefined, startCall: StartCall, readsChunks: boolean) {
    super(source, signal);
    this.startCall = startCall;
    this.readsChunks = readsChunks;
  }

  /** The HTTP request is made in the first read. */
  protected override get startsWorkLater(): boolean {
    return false;
  }

  protected start(): Scope | undefined {
    this.call = this.startCall(this.context);
    if (!this.call) return undefined;
    this.call.isFollowed = this.readsChunks;
    this.call.isStreamed = true;
    const outlet = this.call.scope.outlet as StreamWatch | undefined;
    if (outlet?.isFed) this.fed = outlet;
    return this.call.scope;
  }

  protected override read(chunk: unknown): void {
    if (this.readsChunks) this.call?.chunk(chunk);
  }

  protected override yielded(chunk: unknown): void {
    // A stream that gives a chunk straight to its reader asks for the next at once.
    if (this.fed?.isAsked) this.read(chunk);
    else super.yielded(chunk);
    this.fed?.feed({ done: false, value: chunk });
  }

  protected override failed(error: unknown): void {
    super.failed(error);
    this.fed?.feed({ error });
  }

  protected override finished(): void {
    this.call?.streamed();
    super.finished();
    this.fed?.feed({ done: true, value: undefined });
  }
}

/** A chat model's own `streamEvents()`. It is drained into a buffer whether or not anybody reads it. */
export class EventCall extends StreamedCall {
  constructor(source: AsyncGenerator, signal: AbortSignal | undefined, startCall: StartCall) {
    super(source, signal, startCall, false);
  }

  protected override start(): Scope | undefined {
    const scope = super.start();
    if (this.call) this.call.isFollowed = true;
    return scope;
  }

  protected override read(event: unknown): void {
    this.call?.event(event as Fields);
  }
}
