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

/** One trace in the JSON that Jaeger's UI downloads. */
export function readJaegerTrace(trace: Json, onSpan: (span: Span) => void): void {
  const processes = objectIn(trace, 'processes');
  for (const span of objectsIn(trace, 'spans')) {
    const process = span.process ? objectIn(span, 'process') : objectIn(processes, String(span.processID));
    const service = String(process.serviceName ?? UNKNOWN_SERVICE);
    const parent = objectsIn(span, 'references').find((reference) => reference.refType === 'CHILD_OF');
    const attributes = tagsOf(span);
    onSpan({
      traceId: idIn(span, 'traceID', TRACE_ID_DIGITS),
      spanId: idIn(span, 'spanID', SPAN_ID_DIGITS),
      parentId: parent && idIn(parent, 'spanID', SPAN_ID_DIGITS),
      name: String(span.operationName ?? ''),
      service,
      scope: (attributes.get('otel.scope.name') ?? attributes.get('otel.library.name'))?.toString(),
      startUs: Number(timeIn(span, 'startTime')),
      durationUs: Number(timeIn(span, 'duration')),
      attributes,
      // OpenTelemetry's name for this count in formats that have no field for it.
      droppedAttributes: Number(attributes.get('otel.dropped_attributes_count') ?? 0),
      resource: new Map([...tagsOf(process), ['service.name', service]]),
    });
  }
}

export function readJaegerDownload(document: Json, onSpan: (span: Span) => void): void {
  const [error] = objectsIn(document, 'errors');
  if (error) throw new InputError(`the download is incomplete. Jaeger said: ${error.msg}`);
  for (const trace of objectsIn(document, 'data')) {
    if (!trace.spans) throw new InputError('an entry of "data" has no "spans", so this is no download from Jaeger.');
    readJaegerTrace(trace, onSpan);
  }
}

function tagsOf(owner: Json): Attributes {
  return attributesIn(owner, 'tags', (tag) => tag.value);
}
