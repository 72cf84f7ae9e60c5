import { errorName } from '../../../emit/diagnostics.ts';
import { type Fields, fieldsOf, numberOf, stringOf } from '../../../fields.ts';
import type { Failure } from '../../../record/attempts.ts';

/** What a provider's error says of a failed attempt. */
export function readFailure(error: unknown): Failure {
  const fields = fieldsOf(error);
  const response = fieldsOf(fields?.response);
  return {
    errorName: errorName(error),
    httpStatus: numberOf(fields?.status ?? fields?.statusCode ?? response?.status),
    retryAfterMs: retryAfterMs(fieldsOf(fields?.headers ?? response?.headers)),
  };
}

function retryAfterMs(headers: Fields | undefined): number | undefined {
  const header = typeof headers?.get === 'function' ? headers.get('retry-after') : headers?.['retry-after'];
  const value = stringOf(header)?.trim();
  if (!value) return undefined;
  const milliseconds = Number.isNaN(Number(value)) ? Math.max(0, Date.parse(value) - Date.now()) : Number(value) * 1000;
  return milliseconds >= 0 ? numberOf(milliseconds) : undefined;
}
