import type { Attributes } from '@opentelemetry/api';
import { fieldsOf, numberOf, stringOf } from '../../fields.ts';
import { boundedId } from '../ids.ts';
import type { LiveRequest } from '../live-request.ts';

/** Adds the keys of a run's `metadata` that the application has allowed to the request. The first value of each stands. */
export function copyMetadata(request: LiveRequest, metadata: unknown): void {
  const { metadataKeys } = request.options;
  if (!metadataKeys?.length) return;
  const attributes: Attributes = {};
  for (const key of metadataKeys) {
    const value = fieldsOf(metadata)?.[key];
    const copy = typeof value === 'boolean' ? value : (numberOf(value) ?? boundedId('metadata value', stringOf(value)));
    if (copy !== undefined) attributes[key] = copy;
  }
  request.addOptions({ attributes });
}
