import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { SCOPE_NAME } from '../attributes.ts';

/** Tells the user of a fault in the set-up. It goes to standard error, as there may be no SDK and no `diag` logger. */
export function sayOnce(message: string): void {
  const line = `${SCOPE_NAME}/register ${message}`;
  // Worker threads inherit this data, so they do not repeat the line.
  if (getEnvironmentData(line)) return;
  setEnvironmentData(line, true);
  console.error(line);
}

/** An error that stops both this thread's SDK and the export thread's makes one line. */
export function sayFailure(error: unknown): void {
  sayOnce(`failed, and the application runs without it: ${String(error).split('\n')[0]}`);
}
