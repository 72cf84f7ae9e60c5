import type { Attributes, SpanContext, TraceState } from '@opentelemetry/api';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { REQUEST } from '../../attributes.ts';

type PackedContext = Omit<SpanContext, 'traceState'> & { traceState: string | undefined };

/** A finished span as plain data, which is all that can pass between threads. */
export type PackedSpan = Omit<ReadableSpan, 'spanContext' | 'parentSpanContext' | 'links' | 'resource'> & {
  context: PackedContext;
  parent: PackedContext | undefined;
  links: (Omit<ReadableSpan['links'][number], 'context'> & { context: PackedContext })[];
};

export function isRequest({ attributes }: Pick<ReadableSpan, 'attributes'>): boolean {
  return attributes[REQUEST] === true;
}

export function pack(span: ReadableSpan, attributes: Attributes): PackedSpan {
  return {
    name: span.name,
    kind: span.kind,
    context: packContext(span.spanContext()),
    parent: span.parentSpanContext && packContext(span.parentSpanContext),
    startTime: span.startTime,
    endTime: span.endTime,
    duration: span.duration,
    ended: span.ended,
    status: span.status,
    attributes,
    events: span.events,
    links: span.links.map((link) => ({ ...link, context: packContext(link.context) })),
    instrumentationScope: span.instrumentationScope,
    droppedAttributesCount: span.droppedAttributesCount,
    droppedEventsCount: span.droppedEventsCount,
    droppedLinksCount: span.droppedLinksCount,
  };
}

export function unpack(
  { context, parent, links, ...rest }: PackedSpan,
  resource: ReadableSpan['resource'],
  parseTraceState: (text: string) => TraceState,
): ReadableSpan {
  const unpackContext = ({ traceState, ...ids }: PackedContext): SpanContext => ({
    ...ids,
    traceState: traceState ? parseTraceState(traceState) : undefined,
  });
  const own = unpackContext(context);
  return {
    ...rest,
    resource,
    spanContext: () => own,
    parentSpanContext: parent && unpackContext(parent),
    links: links.map((link) => ({ ...link, context: unpackContext(link.context) })),
  };
}

function packContext({ traceId, spanId, traceFlags, isRemote, traceState }: SpanContext): PackedContext {
  return { traceId, spanId, traceFlags, isRemote, traceState: traceState?.serialize() };
}
