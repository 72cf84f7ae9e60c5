import type { MeasuredFrom } from '../attributes.ts';
import type { Departures } from './exit.ts';
import type { Run } from './runs.ts';
import type { Writing } from './writings.ts';

/** A text in a node's update or in a graph's final state. */
export interface Returned {
  readonly writing: Writing;
  readonly field: string;
}

/**
 * What a boundary did with the text that its children handed it, where it passed on none that we could read:
 * - `as it came`: their streams are read by somebody further out;
 * - `at the end`: it returned a response that hides the text;
 * - `unseen`: we cannot tell whether or when the text left.
 */
export type Relay = 'as it came' | 'at the end' | 'unseen';

/** What could not be observed: nothing, the framework's own time, the reading of streams, or whole runs. */
export const UNSEEN = ['nothing', 'framework', 'reads', 'runs'] as const;
export type Unseen = (typeof UNSEEN)[number];

/** IO whose stream is handed over as it is: a raw model call, or the service behind a gateway. */
export interface Upstream {
  readonly kind: NonNullable<Run['facts']['ioKind']>;
  readonly from: Run['start'];
}

/** What left a run, and how. */
export interface Output {
  readonly exit?: Departures | undefined;
  readonly returned?: readonly Returned[] | undefined;
  readonly relay?: Relay | undefined;
  readonly upstream?: Upstream | undefined;
  /** The application itself said when its text left, or that it would leave by another way than the response. */
  readonly isDeclared?: boolean | undefined;
  /** When it became certain that no more text would reach an exchange's client, which had left or been refused. */
  readonly cutOff?: { readonly at: Run['start']; readonly hasLeft: boolean } | undefined;
}

/** A request's record as `derive/` reads it: plain data, with no way to change it. */
export interface FinishedRecord {
  /** In the order that they started. The first is the root. */
  readonly runs: readonly Run[];
  readonly writings: readonly Writing[];
  readonly outputs: ReadonlyMap<Run, Output>;
  readonly measuredFrom: MeasuredFrom;
  readonly unseen: Unseen;
  readonly droppedRuns: number;
}
