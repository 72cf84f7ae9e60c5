import { errorName, guarded } from '../emit/diagnostics.ts';
import { fieldsOf } from '../fields.ts';
import { COMPLETED, INTERRUPTED, type Outcome } from '../record/runs.ts';

const ABORTED: Outcome = { status: 'aborted', bySignal: true };

export function signalOutcome(signal: AbortSignal | undefined): Outcome | undefined {
  if (!signal?.aborted) return undefined;
  const name = errorName(signal.reason);
  return name.includes('Timeout') ? { status: 'error', errorName: name, bySignal: true } : ABORTED;
}

/** Adapters give aborts many names, so the signal decides where there is one. */
export function errorOutcome(error: unknown, signal: AbortSignal | undefined): Outcome {
  return guarded('reading an error', () => readError(error, signal)) ?? { status: 'error' };
}

function readError(error: unknown, signal: AbortSignal | undefined): Outcome {
  const fields = fieldsOf(error);
  // LangGraph throws to interrupt, and to hand a command to the parent graph.
  if (fields?.is_bubble_up) return 'command' in fields ? COMPLETED : INTERRUPTED;
  const name = errorName(error);
  return signalOutcome(signal) ?? (!signal && name === 'AbortError' ? ABORTED : { status: 'error', errorName: name });
}
