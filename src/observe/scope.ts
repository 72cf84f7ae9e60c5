import { AsyncLocalStorage } from 'node:async_hooks';
import { type Context, context, createContextKey, ROOT_CONTEXT, type Span, trace } from '@opentelemetry/api';
import { guarded } from '../emit/diagnostics.ts';
import type { Fields } from '../fields.ts';
import type { Defaults } from '../options.ts';
import type { Outcome, Run, RunId, RunKind } from '../record/runs.ts';
import { shared } from '../shared-state.ts';
import type { Holder, Holds } from './holds.ts';
import type { Link, LiveRequest, OpenRun } from './live-request.ts';

const SCOPE_KEY = createContextKey('first-text scope');

/** Carries the scope where no SDK has registered a context manager. It costs nothing until it is used. */
const fallback = shared('storage', () => new AsyncLocalStorage<Context>());

/** The stream through which a run's output is read. */
export interface Outlet {
  /** It is the stream of the run inside, with none of the application's code in between. */
  readonly isDirect: boolean;
  close(outcome: Outcome): void;
  unpatched(): void;
}

/** An observer's handle on one run, and the OpenTelemetry context that the run's work is done in. */
export class Scope implements Context, OpenRun {
  readonly id: RunId;
  readonly kind: RunKind;
  readonly parent: Scope | undefined;
  /** What the framework's observer wants the runs inside to know. Inherited until it sets its own. */
  notes: unknown;
  /** What a wrapper says of capturing the content of the calls inside it. */
  consent: Pick<Defaults, 'captureContent' | 'redact'> | undefined;
  /** Present where the runs directly inside hand their text to the application. */
  holds: Holds | undefined;
  outlet: Outlet | undefined;
  /** The framework is still at work on it, although it may have been ended from outside. */
  isRunning = false;
  /** The framework's object that the run is a call of, and the signal that it was given. Let go of when it ends. */
  subject: Fields | undefined;
  signal: AbortSignal | undefined;

  private readonly link: Link;
  private outer: Context;
  private context: Context | undefined;
  private span: Span | null | undefined;
  private endHooks: (() => void)[] | undefined;

  constructor(link: Link, run: Run, parent: Scope | undefined, outer: Context) {
    this.link = link;
    this.id = run.id;
    this.kind = run.kind;
    this.parent = parent;
    this.notes = parent?.notes;
    this.outer = outer;
  }

  /** Undefined once the request is over. */
  get request(): LiveRequest | undefined {
    return this.link.request;
  }

  get run(): Run | undefined {
    return this.link.request?.record.run(this.id);
  }

  get isOpen(): boolean {
    const { run } = this;
    return run !== undefined && !run.end;
  }

  startSpan(): void {
    const { request, run } = this;
    if (this.span !== undefined || !request || !run) return;
    if (this.parent) this.span = request.trace.start(run, resolved(this.outer)) ?? null;
    else this.context = request.rootContext();
  }

  /** `hook` is called once, just before the run's span is written. */
  onEnd(hook: () => void): void {
    this.endHooks ??= [];
    this.endHooks.push(hook);
  }

  /** Lets the wrapper or the exchange around this run wait for it. */
  holdParent(holder: Holder): void {
    const { run } = this;
    const release = this.parent?.holds?.take(holder);
    // Letting go may end the request, and a hook comes before this run's own end is done with.
    if (release) this.onEnd(() => queueMicrotask(() => release(run?.outcome as Outcome)));
  }

  end(outcome: Outcome): void {
    this.isRunning = false;
    this.request?.runEnded(this.id, outcome, this);
    this.ending();
  }

  ending(): void {
    const hooks = this.endHooks;
    this.endHooks = undefined;
    this.subject = undefined;
    this.signal = undefined;
    if (hooks) for (const hook of hooks) guarded('ending a run', hook);
  }

  unpatched(): void {
    this.outlet?.unpatched();
  }

  getValue(key: symbol): unknown {
    return key === SCOPE_KEY ? this : this.resolve().getValue(key);
  }

  setValue(key: symbol, value: unknown): Context {
    return this.resolve().setValue(SCOPE_KEY, this).setValue(key, value);
  }

  deleteValue(key: symbol): Context {
    return this.resolve().setValue(SCOPE_KEY, this).deleteValue(key);
  }

  /** The plain context in which the run's span is active. It is built only if somebody asks for it. */
  resolve(): Context {
    if (this.context) return this.context;
    if (!this.parent || this.isOpen) this.startSpan();
    const outer = this.link.context ?? resolved(this.outer);
    this.context ??= this.span ? trace.setSpan(outer, this.span) : outer;
    this.outer = ROOT_CONTEXT;
    return this.context;
  }
}

export function scopeOf(of: Context): Scope | undefined {
  return of.getValue(SCOPE_KEY) as Scope | undefined;
}

export function activeScope(): Scope | undefined {
  return scopeOf(activeContext());
}

/** `of` as a plain context. */
function resolved(of: Context): Context {
  const scope = scopeOf(of);
  return scope === of ? scope.resolve() : of;
}

/** `of` with no link to a run, so that a request does not keep the one before it in memory. */
export function unscoped(of: Context): Context {
  return scopeOf(of) ? resolved(of).deleteValue(SCOPE_KEY) : of;
}

export function activeContext(): Context {
  const active = context.active();
  return active === ROOT_CONTEXT ? (fallback.getStore() ?? active) : active;
}

export function within<Result>(scope: Context, action: () => Result): Result {
  return context.with(scope, () => {
    // With no context manager, nothing but the root is ever active.
    const isEntered = context.active() === scope && (scope !== ROOT_CONTEXT || !fallback.getStore());
    return isEntered ? action() : fallback.run(scope, action);
  });
}
