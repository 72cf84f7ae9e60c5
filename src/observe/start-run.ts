import { AsyncLocalStorage } from 'node:async_hooks';
import type { Context } from '@opentelemetry/api';
import type { MeasuredFrom } from '../attributes.ts';
import { warnOnce } from '../emit/diagnostics.ts';
import type { IncomingHeaders } from '../options.ts';
import type { Instant } from '../record/clock.ts';
import { MAX_RUNS } from '../record/request-record.ts';
import { enclosing, isCutShort, type Run, type RunDetails, type RunStart } from '../record/runs.ts';
import { shared } from '../shared-state.ts';
import { limitsAround } from './consent.ts';
import { LiveRequest } from './live-request.ts';
import { Scope, scopeOf, unscoped } from './scope.ts';

/** The first run or wrapper inside an arrival. */
export interface Opener {
  name: string;
  /** Takes the place of the time of arrival. */
  startTime?: number | undefined;
  headers?: IncomingHeaders | undefined;
}

/** Something that has arrived, and that becomes a request if a run starts while it is being answered. */
export interface Arrival {
  /** Its request's root, where it has one. */
  readonly root: Scope | undefined;
  /** The same, opened now if need be. Undefined where it has been answered. */
  open(context: Context, opener: Opener): Scope | undefined;
}

/** Not OpenTelemetry's context, which an HTTP instrumentation starts afresh for each request. */
export const arrivals = shared('arrivals', () => new AsyncLocalStorage<Arrival | undefined>());

export interface Placement {
  /** The context that the run starts in. */
  context: Context;
  /** The parent, where the caller has chosen one. */
  parent?: Scope | undefined;
  signal?: AbortSignal | undefined;
  details?: RunDetails | undefined;
  /** For a run that is recognised only by its result: when it began. */
  from?: Instant | undefined;
}

/** Starts a run under its parent, or as a new request. Undefined where nobody would see it, and past the limit on runs. */
export function startRun(facts: RunStart, placement: Placement): Scope | undefined {
  const parent = placement.parent ?? parentFor(facts, placement);
  return parent ? startChild(parent, facts, placement) : startRequest(facts, placement, performance.now(), 'run');
}

/** The run of an open request that work which starts in `context` belongs under. Only an `opener` makes a request of an arrival. */
export function openScopeIn(context: Context, opener?: Opener): Scope | undefined {
  const around = openAround(scopeOf(context));
  const arrival = around ? undefined : arrivals.getStore();
  return around ?? (opener ? arrival?.open(context, opener) : arrival?.root);
}

export function startChild(parent: Scope, facts: RunStart, { context, details, from }: Placement): Scope | undefined {
  const { request } = parent;
  if (!request?.isMeasured) return undefined;
  const run = request.record.runStarted(parent.id, facts, from);
  if (!run) {
    warnOnce(`a request has more than ${MAX_RUNS} runs; the rest get no span, and its totals are left out`);
    return undefined;
  }
  // In the parent's own context, a span that the application opened in between is kept as the parent span.
  return begin(request, run, parent, scopeOf(context) === parent ? context : parent, details);
}

export function startRequest(facts: RunStart, { context, details }: Placement, at: number, from: MeasuredFrom): Scope {
  const outer = unscoped(context);
  const request = new LiveRequest(at, from, outer);
  const pause = openAround(scopeOf(context));
  if (pause?.request && isLonePause(pause)) request.enclosingPause = { record: pause.request.record, id: pause.id };
  const root = begin(request, request.record.runStarted(undefined, facts) as Run, undefined, outer, details);
  root.consent = limitsAround(scopeOf(context));
  return root;
}

/** Whether the scope is in a pause or a step that no request surrounds. Runs inside it are requests of their own. */
export function isLonePause(scope: Scope): boolean {
  return scope.request?.record.run(0).facts.isPause === true;
}

function begin(request: LiveRequest, run: Run, parent: Scope | undefined, outer: Context, details?: RunDetails): Scope {
  const scope = new Scope(request.link, run, parent, outer);
  if (details) request.record.runDescribed(run.id, details);
  request.runStarted(run, scope);
  if (run.facts.spanName !== undefined) scope.startSpan();
  return scope;
}

function parentFor(facts: RunStart, { context, signal }: Placement): Scope | undefined {
  const around = scopeOf(context);
  const outcome = around?.request?.outcome;
  // What the framework still runs for a request that has ended is no new request.
  const straggler =
    outcome && (enclosing(around, ({ isRunning }) => isRunning) ?? (isCutShort(outcome) && signal?.aborted && around));
  const parent = straggler || openScopeIn(context, facts);
  return parent && (facts.isPause || !isLonePause(parent)) ? parent : undefined;
}

function openAround(scope: Scope | undefined): Scope | undefined {
  if (!scope?.request || scope.request.hasEnded) return undefined;
  return enclosing(scope, ({ isOpen, parent }) => isOpen || !parent);
}
