import type { Context } from '@opentelemetry/api';
import { FollowedStream, type Step } from '../followed-stream.ts';
import { type Scope, within } from '../scope.ts';
import { StreamedRun } from './streamed-run.ts';

type Start = (context: Context) => Scope | undefined;

/** A chain that is streamed from an input that it has whole. */
export class StreamedStep extends StreamedRun {
  private startIn: Start | undefined;

  constructor(source: AsyncGenerator, signal: AbortSignal | undefined, start: Start) {
    super(source, signal);
    this.startIn = start;
  }

  protected start(): Scope | undefined {
    const { startIn } = this;
    this.startIn = undefined;
    return startIn?.(this.context);
  }
}

/** A step that reads its input as a stream. Reading it runs the steps before, which are neither its work nor its children. */
export class TransformingStep extends StreamedStep {
  private hasYielded = false;

  constructor(
    input: AsyncGenerator,
    open: (input: AsyncGenerator) => AsyncGenerator,
    signal: AbortSignal | undefined,
    start: Start,
  ) {
    const followed = new Input(input);
    super(open(followed), signal, start);
    followed.reader = {
      context: this.context,
      asked: () => this.setPace('starved'),
      got: () => {
        this.setPace('working');
        if (!this.hasYielded && this.scope) this.scope.request?.record.runRestarted(this.scope.id);
      },
    };
  }

  protected override yielded(chunk: unknown): void {
    this.hasYielded = true;
    super.yielded(chunk);
  }
}

class Input extends FollowedStream {
  reader!: { context: Context; asked(): void; got(): void };

  next(value?: unknown): Promise<Step> {
    this.reader.asked();
    return this.watch(within(this.reader.context, () => this.source.next(value)));
  }

  protected yielded(): void {
    this.reader.got();
  }

  protected finished(): void {
    this.reader.got();
  }

  protected failed(): void {
    this.reader.got();
  }

  protected left(): void {}
}
