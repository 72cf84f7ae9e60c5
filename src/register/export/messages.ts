// What the application's threads and the export thread tell each other.
import type { Attributes, Meter, MeterOptions, MetricOptions } from '@opentelemetry/api';
import type { PackedSpan } from './packed-span.ts';

/** Places in the memory that the threads share. It can be read while a thread is busy or is ending. */
export const STATE = {
  /** Spans that were posted, and whose export has neither succeeded nor failed. */
  unsentSpans: 0,
  /** Above 0 while a measurement that was posted is in no export. */
  unsentMeasurements: 1,
  /** 1 once the export thread hears the channel. */
  isListening: 2,
  /** 1 once the export thread has died. */
  hasStopped: 3,
} as const;

/** What a thread needs to reach the export thread. */
export interface Address {
  state: Int32Array;
  channelName: string;
}

export interface ThreadData extends Address {
  argv: string[];
}

export function sharedIntegers(count: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(count * Int32Array.BYTES_PER_ELEMENT));
}

export function hasUnsent(state: Int32Array): boolean {
  const count = Atomics.load(state, STATE.unsentSpans) + Atomics.load(state, STATE.unsentMeasurements);
  return count > 0 && !Atomics.load(state, STATE.hasStopped);
}

/** How to make an instrument. It travels as JSON, which is also the key that the export thread keeps it under. */
export interface Instrument {
  meter: [name: string, version?: string, options?: MeterOptions];
  create: Extract<keyof Meter, `create${string}`>;
  name: string;
  options: MetricOptions | undefined;
}

export type Point = [value: number, attributes: Attributes | undefined];

export type Message =
  | { type: 'span'; span: PackedSpan }
  | { type: 'measurement'; instrument: string; point: Point }
  /** All that an observable instrument's callbacks reported in one round. */
  | { type: 'observation'; instrument: string; points: Point[] }
  /** The export thread sets `done[0]` when all that came before has been sent, or has failed. */
  | { type: 'flush'; done: Int32Array };
