import { errorName } from '../../../emit/diagnostics.ts';
import { fieldsOf, numberOf } from '../../../fields.ts';
import type { Failure } from '../../../record/attempts.ts';
import { retryAfterMs } from '../../http/retry-after.ts';

/** What a provider's error says of a failed attempt. */
export function readFailure(error: unknown): Failure {
  const fields = fieldsOf(error);
  const response = fieldsOf(fields?.response);
  const headers = fieldsOf(fields?.headers ?? response?.headers);
  return {
    errorName: errorName(error),
    httpStatus: numberOf(fields?.status ?? fields?.statusCode ?? response?.status),
    retryAfterMs: retryAfterMs((name) => (typeof headers?.get === 'function' ? headers.get(name) : headers?.[name])),
  };
}
