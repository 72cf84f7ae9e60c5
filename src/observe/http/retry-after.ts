import { numberOf, stringOf } from '../../fields.ts';

export type HeaderReader = (lowerCaseName: string) => unknown;

/** How long a response asks its client to wait. `retry-after-ms` is OpenAI's and Azure's, and the more exact. */
export function retryAfterMs(header: HeaderReader): number | undefined {
  const exact = stringOf(header('retry-after-ms'))?.trim();
  if (exact && Number(exact) >= 0) return numberOf(Number(exact));
  const value = stringOf(header('retry-after'))?.trim();
  if (!value) return undefined;
  const milliseconds = Number.isNaN(Number(value)) ? Math.max(0, Date.parse(value) - Date.now()) : Number(value) * 1000;
  return milliseconds >= 0 ? numberOf(milliseconds) : undefined;
}
