import { warnOnce } from '../emit/diagnostics.ts';
import { stringOf } from '../fields.ts';

export const MAX_ID_LENGTH = 128;

/** An id of the application's, if it is short enough to export. */
export function boundedId(what: string, value: unknown): string | undefined {
  const id = typeof value === 'number' ? String(value) : stringOf(value);
  if (id === undefined || id.length <= MAX_ID_LENGTH) return id;
  warnOnce(`a ${what} longer than ${MAX_ID_LENGTH} characters is ignored`);
  return undefined;
}
