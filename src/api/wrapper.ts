import type { Context } from '@opentelemetry/api';
import { guarded, warnOnce } from '../emit/diagnostics.ts';
import { givenRequestId, withRemoteParent } from '../observe/headers.ts';
import type { LiveRequest } from '../observe/live-request.ts';
import { signalOutcome } from '../observe/outcome.ts';
import { activeContext, type Scope } from '../observe/scope.ts';
import { isLonePause, openScopeIn, startChild, startRequest } from '../observe/start-run.ts';
import { watchSignal } from '../observe/watch-signal.ts';
import { filled, type RequestOptions } from '../options.ts';
import { ABANDONED, type Outcome } from '../record/runs.ts';
import type { Stats } from '../stats.ts';

/** The run of one `traceStream` or `traceRequest`. */
export class Wrapper {
  readonly scope: Scope;
  readonly request: LiveRequest;
  private statsOnceAsked: Promise<Stats> | undefined;

  /** Opens a request, or joins the open one. */
  constructor(name: string, options: RequestOptions) {
    const context = activeContext();
    const startTime = validStartTime(options.startTime);
    this.scope = join(name, options, context, startTime) ?? open(name, options, context, startTime);
    this.request = this.scope.request as LiveRequest;
    const { scope, request } = this;
    const { captureContent, redact } = options;
    if (captureContent !== undefined || redact) scope.consent = filled({ captureContent, redact }, scope.consent ?? {});
    request.addOptions(options);
    request.trace.name(
      guarded('reading headers', () => givenRequestId(options)),
      options.requestId !== undefined,
    );
    scope.holdParent('wrapper');
    // An exchange has no span until it needs one, and a wrapper gives its trace's id at once.
    request.rootContext();
  }

  /** Worked out only if somebody asks. */
  get stats(): Promise<Stats> {
    this.statsOnceAsked ??= this.request.statsOf(this.scope.id);
    return this.statsOnceAsked;
  }

  /** Calls `end` when the signal aborts, or at once if it has. */
  endOn(signal: AbortSignal | undefined, end: (outcome: Outcome) => void): void {
    const onAbort = (): void => end(signalOutcome(signal) ?? ABANDONED);
    if (signal?.aborted) onAbort();
    else if (signal) guarded('watching a signal', () => this.scope.onEnd(watchSignal(signal, onAbort)));
  }
}

function join(
  name: string,
  { requestId, headers }: RequestOptions,
  context: Context,
  startTime: number | undefined,
): Scope | undefined {
  const around = openScopeIn(context, { name, startTime, headers });
  if (!around?.request || isLonePause(around) || around.request.trace.isAnotherThan(requestId)) return undefined;
  around.request.wantStats();
  return startChild(around, { kind: 'wrapper', name }, { context });
}

function open(name: string, { headers }: RequestOptions, active: Context, startTime: number | undefined): Scope {
  const context = guarded('reading headers', () => withRemoteParent(active, headers)) ?? active;
  return startRequest(
    { kind: 'wrapper', name, spanName: `request ${name}` },
    { context },
    startTime ?? performance.now(),
    'wrapper',
  );
}

function validStartTime(given: number | undefined): number | undefined {
  if (given === undefined || (given >= 0 && given <= performance.now())) return given;
  warnOnce('a startTime that is no past performance.now() reading is ignored');
  return undefined;
}
