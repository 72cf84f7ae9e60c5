import { type Fields, fieldsOf } from '../../fields.ts';
import { ABANDONED } from '../../record/runs.ts';
import { hiddenField } from '../hidden-field.ts';
import type { Method, Wrap } from '../patcher.ts';
import { pulling } from '../pull-source.ts';
import { activeContext, scopeOf, within } from '../scope.ts';
import { StreamWatch } from '../stream-watch.ts';
import { isGraphInvoke } from './graphs.ts';
import { isLocalGraph } from './runnables.ts';
import { OPENING_STREAM } from './start.ts';

// A stream that goes to the application stays LangChain's own. We only watch its reader.

const watches = hiddenField<StreamWatch>();
/** LangGraph drains the stream that we see into a queue of its own, and the application reads that queue. */
const queued = hiddenField<StreamWatch>();

/** For `stream` and `streamEvents`. `discover` is shown the runnable first. */
export const opening =
  (discover: (runnable: Fields) => void, isEvents: boolean): Wrap =>
  (original) =>
    function (this: Fields, ...args) {
      discover(this);
      const context = activeContext();
      const around = scopeOf(context);
      const config = fieldsOf(args[1]);
      const isGraph = isLocalGraph(this);
      const isInner = around?.isOpen && !around.holds;
      if (
        isInner ||
        (isGraph && isGraphInvoke(config)) ||
        (context.getValue(OPENING_STREAM) as StreamWatch | undefined)?.isFree
      ) {
        return original.apply(this, args);
      }
      const watch = new StreamWatch(isEvents ? undefined : this);
      const opened = within(context.setValue(OPENING_STREAM, watch), () => original.apply(this, args));
      const mark = (stream: object): object => {
        // As SSE, the chunks are drained by an encoder that we cannot follow, so we watch that drain.
        (isGraph && (isEvents || !config?.encoding) ? queued : watches).set(stream, watch);
        watch.opened();
        return stream;
      };
      if (isEvents) return mark(opened);
      return opened.then(mark, (error: unknown) => {
        watch.failed(error);
        throw error;
      });
    };

function watchOf(stream: Fields): StreamWatch | undefined {
  // The queue holds the reader of the stream that it drains.
  return watches.get(stream) ?? queued.get(stream._innerReader);
}

export const gettingReader: Wrap = (original) =>
  function (...args) {
    const reader = original.apply(this, args);
    const watch = watchOf(this);
    const drained = queued.get(this);
    if (watch) watchReader(reader, 'read', 'cancel', watch);
    else if (drained) watchDrain(reader, drained);
    return reader;
  };

export const iterating: Wrap = (original) =>
  function (...args) {
    const iterator = original.apply(this, args);
    const watch = watchOf(this);
    if (watch) watchReader(iterator, 'next', args[0]?.preventCancel ? undefined : 'return', watch);
    return iterator;
  };

export const cancelling: Wrap = (original) =>
  function (...args) {
    if (!this.locked) watchOf(this)?.cancelled();
    return original.apply(this, args);
  };

// Pipes and tees take a reader natively, which we cannot watch. So they are given a stream that reads through a reader
// of the real one, which is let go of just when theirs would be.

export const teeing: Wrap = (original) =>
  function (...args) {
    return original.apply(watchOf(this) && !this.locked ? relay(this.getReader()) : this, args);
  };

export const pipingTo: Wrap = (original) =>
  function (...args) {
    if (!watchOf(this) || this.locked || !isWritable(args[0])) return original.apply(this, args);
    const reader = this.getReader();
    const release = (): void => reader.releaseLock();
    // At the stream's end the lock goes at once, or whoever reads the pipe's far side would still find it held.
    return original.apply(relay(reader, release), args).finally(release);
  };

export const pipingThrough: Wrap = (original) =>
  function (...args) {
    const [pair, options] = args;
    const hasValidSignal = options?.signal === undefined || options.signal instanceof AbortSignal;
    const isValid = isWritable(pair?.writable) && pair.readable instanceof ReadableStream && hasValidSignal;
    if (!watchOf(this) || this.locked || !isValid) return original.apply(this, args);
    // The pair's readable side gets the error.
    this.pipeTo(pair.writable, options).catch(() => {});
    return pair.readable;
  };

function isWritable(destination: unknown): boolean {
  return destination instanceof WritableStream && !destination.locked;
}

function relay(reader: ReadableStreamDefaultReader, onEnd?: () => void): ReadableStream {
  const next = (): Promise<ReadableStreamReadResult<unknown>> => {
    const step = reader.read();
    if (onEnd)
      step.then(
        ({ done }) => done && onEnd(),
        () => {},
      );
    return step;
  };
  return new ReadableStream(...pulling({ next, stop: (reason) => reader.cancel(reason) }));
}

/** The queue lets go of its reader only when it is cancelled. */
function watchDrain(reader: ReadableStreamDefaultReader, watch: StreamWatch): void {
  const { releaseLock } = reader;
  queued.set(reader, watch);
  reader.releaseLock = () => {
    watch.close(ABANDONED);
    releaseLock.call(reader);
  };
}

function watchReader(
  reader: Record<string, Method>,
  readName: string,
  cancelName: string | undefined,
  watch: StreamWatch,
): void {
  const read = reader[readName] as Method;
  watch.isWatched = true;
  const got = (step: IteratorResult<unknown>): unknown => {
    watch.got(step);
    return step;
  };
  const failed = (error: unknown): never => {
    // A read is also refused when its reader lets go, and then another may take the stream up.
    if (isReleased(error)) watch.withdrawn();
    else watch.failed(error);
    throw error;
  };
  reader[readName] = () => {
    watch.asked();
    const step = read.call(reader);
    // A new promise, so that a rejection which the application leaves unhandled stays so.
    return watch.isFed ? step : step.then(got, failed);
  };
  if (!cancelName) return;
  const cancel = reader[cancelName] as Method;
  reader[cancelName] = (reason) => {
    watch.cancelled();
    return cancel.call(reader, reason);
  };
}

function isReleased(error: unknown): boolean {
  return error instanceof TypeError && fieldsOf(error)?.code === 'ERR_INVALID_STATE';
}
