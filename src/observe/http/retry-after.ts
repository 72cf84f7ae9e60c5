import { numberOf, stringOf } from '../../fields.ts';

export type HeaderReader = (lowerCaseName: string) => unknown;

const AMOUNT = /^\d+(\.\d+)?$/;
/** `Date.parse` finds a date in almost anything, such as the `2, 2` of a header that was sent twice. */
const HTTP_DATE = /^[a-z]+, .+ GMT$/i;

/** How long a response asks its client to wait. `retry-after-ms` is OpenAI's and Azure's, and the more exact. */
export function retryAfterMs(header: HeaderReader): number | undefined {
  const exact = stringOf(header('retry-after-ms'))?.trim() ?? '';
  if (AMOUNT.test(exact)) return numberOf(Number(exact));
  const value = stringOf(header('retry-after'))?.trim() ?? '';
  if (AMOUNT.test(value)) return numberOf(Number(value) * 1000);
  return HTTP_DATE.test(value) ? numberOf(Math.max(0, Date.parse(value) - Date.now())) : undefined;
}
