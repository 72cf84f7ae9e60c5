import { GEN_AI, PAGE_SPAN, REQUEST, REQUEST_ID, STATUS, STATUSES, type Status } from '../attributes.ts';
import { InputError } from './input-error.ts';

export type Attributes = ReadonlyMap<string, string | number | boolean>;

/** A span from any source. Times are whole microseconds, the finest that every source keeps. */
export interface Span {
  traceId: string;
  spanId: string;
  parentId: string | undefined;
  name: string;
  service: string;
  /** The instrumentation that made it, where the source says. */
  scope: string | undefined;
  startUs: number;
  durationUs: number;
  attributes: Attributes;
  /** How many attributes the SDK left off, because the span had reached its limit. */
  droppedAttributes: number;
  resource: Attributes;
}

export type Outcome = Status | 'unknown';

export const UNKNOWN_SERVICE = 'unknown_service';

export function textOf(span: Span, name: string): string | undefined {
  return span.attributes.get(name)?.toString();
}

/** Some stores hand every attribute back as a string, so "true" and "12.5" count too. */
export function flagOf(span: Span, name: string): boolean {
  return textOf(span, name) === 'true';
}

export function numberOf(span: Span, name: string): number | undefined {
  const value = span.attributes.get(name);
  if (value === undefined) return undefined;
  const number = typeof value === 'string' && /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(value) ? Number(value) : value;
  if (typeof number === 'number' && Number.isFinite(number)) return number;
  throw new InputError(`span ${span.spanId} has ${name} = "${String(value).slice(0, 40)}", which is not a number.`);
}

/** The readers keep a list as JSON, which is also how Jaeger stores one. */
export function listOf(span: Span, name: string): unknown[] {
  try {
    const list: unknown = JSON.parse(textOf(span, name) ?? '[]');
    return Array.isArray(list) ? list : [];
  } catch {
    // A store has cut it short.
    return [];
  }
}

export function outcomeOf(span: Span): Outcome {
  const status = span.attributes.get(STATUS);
  return STATUSES.find((known) => known === status) ?? 'unknown';
}

export function isRequest(span: Span): boolean {
  return flagOf(span, REQUEST);
}

/** Another instrumentation's model spans have no request id, and would count the same call twice. */
export function isModelCall(span: Span): boolean {
  const operation = span.attributes.get(GEN_AI.operation);
  return (operation === 'chat' || operation === 'text_completion') && span.attributes.has(REQUEST_ID);
}

export function isPage(span: Span): boolean {
  return span.name === PAGE_SPAN;
}
