import type { Context } from '@opentelemetry/api';
import type { Fields } from '../../fields.ts';
import type { Scope } from '../scope.ts';
import type { ModelCall } from './model-call.ts';
import { StreamedRun } from './streamed-run.ts';

type StartCall = (context: Context) => ModelCall | undefined;

/** A model's `stream`. */
export class StreamedCall extends StreamedRun {
  protected call: ModelCall | undefined;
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
    if (this.call) this.call.isFollowed = this.readsChunks;
    return this.call?.scope;
  }

  protected override read(chunk: unknown): void {
    if (this.readsChunks) this.call?.chunk(chunk);
  }

  protected override finished(): void {
    this.call?.streamed();
    super.finished();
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
