import { reportFault } from '../emit/diagnostics.ts';
import { ABANDONED, COMPLETED, type Outcome } from '../record/runs.ts';
import { errorOutcome, signalOutcome } from './outcome.ts';
import { type Scope, within } from './scope.ts';
import { watchSignal } from './watch-signal.ts';

/**
 * Calls `action` in the run's scope, and ends the run with it. What is synchronous stays so. A promise is replaced by
 * one that follows it: a handler of ours on the promise itself would hide a rejection that the application left unhandled.
 */
export function followCall<Result>(
  scope: Scope | undefined,
  action: () => Result,
  onResult?: (result: unknown) => void,
  signal?: AbortSignal,
): Result {
  if (!scope) return action();
  const succeed = (result: unknown): unknown => {
    try {
      if (scope.isOpen) onResult?.(result);
    } catch (error) {
      reportFault('reading a result', error);
    }
    scope.end(COMPLETED);
    return result;
  };
  const fail = (error: unknown): never => {
    scope.end(errorOutcome(error, signal));
    throw error;
  };
  let result: unknown;
  try {
    result = within(scope, action);
  } catch (error) {
    fail(error);
  }
  return (result instanceof Promise ? result.then(succeed, fail) : succeed(result)) as Result;
}

/** With none of the application's code in between, nothing can recover from the abort of the stream that is read. */
export function closeOutlet({ outlet, parent }: Scope, outcome: Outcome): void {
  (outlet ?? (parent?.outlet?.isDirect ? parent.outlet : undefined))?.close(outcome);
}

/** An abort between two reads of a stream shows nowhere else. */
export function endOnAbort(scope: Scope, signal: AbortSignal | undefined): void {
  if (!signal) return;
  const end = (): void => {
    const outcome = signalOutcome(signal) ?? ABANDONED;
    if (!scope.isOpen) return;
    scope.request?.runEnded(scope.id, outcome, scope);
    closeOutlet(scope, outcome);
  };
  // LangGraph aborts its own signal when its stream is cancelled, and only then shows that it was a cancel.
  if (signal.aborted) queueMicrotask(end);
  else scope.onEnd(watchSignal(signal, () => queueMicrotask(end)));
}
