import { type AttributeValue, type Span, SpanStatusCode } from '@opentelemetry/api';
import { ERROR_TYPE, MARK, type Mark, STATUS, type Status } from '../attributes.ts';
import type { Marks } from '../derive/marks.ts';
import { roundMs } from '../record/clock.ts';
import type { Timeline } from './timeline.ts';

/** Looking a mark up in the object itself makes V8 compile `writeMarks` over and over. */
const MARKS = new Map(Object.entries(MARK));

type Absent = null | undefined;

export function write(span: Span, name: string, value: AttributeValue | Absent): void {
  if (value !== null && value !== undefined) span.setAttribute(name, value);
}

/** Writes each of `values` under the name that `names` has for its key. */
export function writeAll<Key extends string>(
  span: Span,
  names: Record<Key, string>,
  values: Partial<Record<NoInfer<Key>, AttributeValue | Absent>> | Absent,
): void {
  if (values) for (const key in names) write(span, names[key], values[key]);
}

export function writeMarks(span: Span, timeline: Timeline, start: number, marks: Marks): void {
  for (const [mark, instant] of Object.entries(marks)) {
    if (!instant) continue;
    const { attribute, event } = MARKS.get(mark) as (typeof MARK)[Mark];
    span.setAttribute(attribute, roundMs(instant.at - start));
    timeline.event(span, event, instant.at);
  }
}

export function writeStatus(span: Span, status: Status, errorName: string | Absent): void {
  span.setAttribute(STATUS, status);
  if (status !== 'error') return;
  span.setStatus({ code: SpanStatusCode.ERROR });
  write(span, ERROR_TYPE, errorName);
}
