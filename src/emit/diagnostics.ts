import { diag } from '@opentelemetry/api';
import { SCOPE_NAME } from '../attributes.ts';
import { fieldsOf, stringOf } from '../fields.ts';
import { shared } from '../shared-state.ts';

const MAX_NOTICES = 200;
const IDENTIFIER = /^[\w.$-]{1,64}$/;
const reported = shared('diagnostics', () => new Set<string>());

export function warnOnce(message: string): void {
  if (reported.has(message) || reported.size >= MAX_NOTICES) return;
  reported.add(message);
  try {
    diag.warn(`${SCOPE_NAME}: ${message}`);
  } catch {
    // A logger that throws leaves nowhere to report to.
  }
}

/** An error's message may quote a prompt, so only its class is ever reported. */
export function errorName(error: unknown): string {
  const fields = fieldsOf(error);
  const own = stringOf(fields?.name);
  const name = own && own !== 'Error' ? own : (fields?.constructor?.name ?? own);
  return name && IDENTIFIER.test(name) ? name : '_OTHER';
}

export function reportFault(what: string, error: unknown): void {
  warnOnce(`${what} threw ${errorName(error)}; what depends on it is left out`);
}

/** Runs `action` so that a fault in it costs only its own result. */
export function guarded<Result>(what: string, action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    reportFault(what, error);
    return undefined;
  }
}

/** Asks one of the application's predicates. One that fails, or answers with a promise, has said no. */
export function asks(what: string, predicate: () => unknown): boolean {
  const answer = guarded(what, predicate);
  if (!(answer instanceof Promise)) return Boolean(answer);
  answer.catch(() => {});
  warnOnce(`${what} returned a promise, but must answer at once`);
  return false;
}
