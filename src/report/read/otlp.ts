import { InputError } from '../input-error.ts';
import { type Attributes, type Span, UNKNOWN_SERVICE } from '../span.ts';
import {
  attributesIn,
  idIn,
  type Json,
  objectIn,
  objectsIn,
  SPAN_ID_DIGITS,
  TRACE_ID_DIGITS,
  timeIn,
} from './shape.ts';

export function readOtlp(document: Json, onSpan: (span: Span) => void): void {
  for (const resourceSpans of objectsIn(document, 'resourceSpans')) {
    const resource = attributesOf(objectIn(resourceSpans, 'resource'));
    const service = String(resource.get('service.name') ?? UNKNOWN_SERVICE);
    for (const scopeSpans of objectsIn(resourceSpans, 'scopeSpans')) {
      const scope = objectIn(scopeSpans, 'scope').name?.toString();
      for (const span of objectsIn(scopeSpans, 'spans')) onSpan(spanOf(span, service, scope, resource));
    }
  }
}

function spanOf(span: Json, service: string, scope: string | undefined, resource: Attributes): Span {
  const spanId = idIn(span, 'spanId', SPAN_ID_DIGITS);
  const start = timeIn(span, 'startTimeUnixNano');
  const end = timeIn(span, 'endTimeUnixNano');
  if (end < start) throw new InputError(`span ${spanId} ends before it starts.`);
  return {
    traceId: idIn(span, 'traceId', TRACE_ID_DIGITS),
    spanId,
    parentId: span.parentSpanId ? idIn(span, 'parentSpanId', SPAN_ID_DIGITS) : undefined,
    name: String(span.name ?? ''),
    service,
    scope,
    startUs: Number(start / 1000n),
    durationUs: Number((end - start) / 1000n),
    attributes: attributesOf(span),
    droppedAttributes: Number(span.droppedAttributesCount ?? 0),
    resource,
  };
}

function attributesOf(owner: Json): Attributes {
  return attributesIn(owner, 'attributes', (pair) => unwrap(objectIn(pair, 'value')));
}

function unwrap(value: Json): unknown {
  if (value.arrayValue) return objectsIn(objectIn(value, 'arrayValue'), 'values').map(scalarOf);
  return scalarOf(value);
}

/** An integer in a string stays there: it may not fit a double, and `numberOf` reads it. */
function scalarOf(value: Json): unknown {
  return value.stringValue ?? value.doubleValue ?? value.intValue ?? value.boolValue;
}
