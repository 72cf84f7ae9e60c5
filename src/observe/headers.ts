import { type Context, isSpanContextValid, propagation, type TextMapGetter, trace } from '@opentelemetry/api';
import { REQUEST_ID_HEADER } from '../attributes.ts';
import { warnOnce } from '../emit/diagnostics.ts';
import { stringOf } from '../fields.ts';
import type { IncomingHeaders, RequestOptions } from '../options.ts';
import { boundedId } from './ids.ts';

// Anyone can send this header, so it is taken only if it looks like an id.
const HEADER_ID = /^[\w.:@/+=|-]+$/;

const getter: TextMapGetter<IncomingHeaders> = {
  get(headers, name) {
    if (typeof headers.get === 'function') return headers.get(name) ?? undefined;
    const fields = headers as Record<string, string | string[] | undefined>;
    return fields[name] ?? Object.entries(fields).find(([key]) => key.toLowerCase() === name)?.[1];
  },
  keys: (headers) => (headers instanceof Headers ? [...headers.keys()] : Object.keys(headers)),
};

export function withRemoteParent(context: Context, headers: IncomingHeaders | undefined): Context {
  const active = trace.getSpanContext(context);
  return !headers || (active && isSpanContextValid(active)) ? context : propagation.extract(context, headers, getter);
}

export function givenRequestId({ requestId, headers }: RequestOptions): string | undefined {
  if (requestId) return boundedId('requestId', requestId);
  const header = headers && stringOf([getter.get(headers, REQUEST_ID_HEADER)].flat()[0]);
  const id = header ? boundedId(REQUEST_ID_HEADER, header) : undefined;
  if (id === undefined || HEADER_ID.test(id)) return id;
  warnOnce(`an ${REQUEST_ID_HEADER} with characters that no id has is ignored`);
  return undefined;
}
