import { guarded, warnOnce } from '../emit/diagnostics.ts';
import { Holds } from '../observe/holds.ts';
import { HandOver } from '../observe/langchain/hand-over.ts';
import { errorOutcome } from '../observe/outcome.ts';
import { within } from '../observe/scope.ts';
import type { RequestOptions } from '../options.ts';
import type { Relay } from '../record/finished.ts';
import { COMPLETED } from '../record/runs.ts';
import type { Stats } from '../stats.ts';
import { Wrapper } from './wrapper.ts';

export interface RequestHandle {
  /** Call it with each piece of text as it leaves by a callback or a socket. */
  delivered(text: string): void;
  /** Settles after the function has returned, so do not await it inside. It never rejects. */
  stats: Promise<Stats>;
}

/** Measures a request around `action`, and resolves to what it returns. */
export async function traceRequest<Result>(
  name: string,
  action: (request: RequestHandle) => Result | PromiseLike<Result>,
  options: RequestOptions = {},
): Promise<Result> {
  const wrapper = new Wrapper(name, options);
  const { scope, request } = wrapper;
  const { record } = request;
  const holds = new Holds(options.getText);
  const handOver = new HandOver(request, scope.id);
  const handle = {
    delivered(text: string): void {
      if (scope.isOpen) guarded('reading a chunk', () => handOver.chunk(text));
    },
    get stats(): Promise<Stats> {
      return wrapper.stats;
    },
  };
  scope.holds = holds;
  wrapper.endOn(options.signal, (outcome) => scope.end(outcome));
  record.readerChanged(undefined, 'waiting');
  try {
    const result = await within(scope, () => action(handle));
    const relay = scope.isOpen
      ? guarded('reading a result', () => handBack(wrapper, holds, handOver, result))
      : undefined;
    if (relay) record.runGave(scope.id, { relay });
    holds.whenFree(relay === 'as it came' ? ['wrapper', 'stream'] : ['wrapper'], (last) =>
      scope.end(last ?? COMPLETED),
    );
    return result;
  } catch (error) {
    // Whatever the error has become on its way here, the run knew its signal.
    const last = record.run(scope.id).children.at(-1)?.outcome;
    scope.end(last?.bySignal ? last : errorOutcome(error, options.signal));
    throw error;
  } finally {
    record.readerChanged('waiting', undefined);
  }
}

/** Reads the function's result. Where that holds no text, says what became of the text that the function was handed. */
function handBack({ scope, request }: Wrapper, holds: Holds, handOver: HandOver, result: unknown): Relay | undefined {
  const exit = request.record.exitOf(scope.id);
  if (exit.chunks > 0) {
    request.record.runGave(scope.id, { isDeclared: true });
    return undefined;
  }
  if (holds.hasSeen('wrapper')) return 'as it came';
  handOver.result(result);
  if (exit.holdsReply()) return undefined;
  if (holds.isOpen('stream')) return 'as it came';
  // A response hides its text, which is then taken to be what LangChain produced.
  if (result instanceof Response) return 'at the end';
  if (holds.hasSeen('stream') && scope.parent?.kind !== 'exchange') {
    warnOnce(
      `"${request.record.run(scope.id).name}" read a stream and returned no text: call delivered(text) where its text leaves`,
    );
  }
  return 'unseen';
}
