import { createContextKey } from '@opentelemetry/api';
import type { IoKind } from '../../attributes.ts';
import { errorName } from '../../emit/diagnostics.ts';
import type { Failure } from '../../record/attempts.ts';
import type { Endpoint } from '../../record/runs.ts';
import { activeContext, type Scope, scopeOf } from '../scope.ts';
import { modelApiAt } from './model-apis.ts';
import { type HeaderReader, retryAfterMs } from './retry-after.ts';

/** Holds a function that is told where a request to a model went, for work that is not yet known to be a call. */
export const ON_MODEL_REQUEST = createContextKey('first-text model request');

const CALLS_A_MODEL: readonly (IoKind | undefined)[] = ['chat', 'embedding', 'image', 'rerank'];

/** One HTTP request that a call makes to its provider, whichever client sends it. */
export class HttpAttempt {
  private readonly startedAt = performance.now();
  /** Undefined once the attempt has an outcome. */
  private scope: Scope | undefined;

  private constructor(scope: Scope) {
    this.scope = scope;
  }

  /** Undefined where the request that is being made now is no attempt of a call. */
  static begin(method: unknown, urlOf: () => string): HttpAttempt | undefined {
    if (method !== 'POST') return undefined;
    const context = activeContext();
    const scope = scopeOf(context);
    const { run, request } = scope ?? {};
    if (!scope || !run || run.end || !request) return undefined;
    const isCall = run.kind === 'model' || CALLS_A_MODEL.includes(run.facts.ioKind);
    const listener = isCall
      ? undefined
      : (context.getValue(ON_MODEL_REQUEST) as ((endpoint: Endpoint) => void) | undefined);
    const endpoint = (isCall || listener) && endpointOf(urlOf(), run.kind === 'model');
    if (!endpoint) return undefined;
    listener?.(endpoint);
    return isCall && request.record.requestSent(run.id, endpoint) ? new HttpAttempt(scope) : undefined;
  }

  /** It had to wait for a new connection, which opened at `at`. */
  connected(at: number): void {
    const { scope, startedAt } = this;
    if (scope?.isOpen && at > startedAt) scope.request?.record.connectionOpened(scope.id, at - startedAt);
  }

  answered(status: number, header: HeaderReader): void {
    if (status < 200) return;
    // OpenTelemetry's convention for an HTTP error that has no class is its status.
    if (status >= 400)
      this.settle({ errorName: String(status), httpStatus: status, retryAfterMs: retryAfterMs(header) });
    else this.settle(status >= 300 ? 'redirected' : 'accepted');
  }

  failed(error: unknown): void {
    if (this.scope?.signal?.aborted) this.scope = undefined;
    this.settle({ errorName: error ? errorName(error) : '_OTHER', httpStatus: undefined, retryAfterMs: undefined });
  }

  private settle(response: Failure | 'redirected' | 'accepted'): void {
    const { scope } = this;
    this.scope = undefined;
    if (scope?.isOpen) scope.request?.record.responseCame(scope.id, response);
  }
}

function endpointOf(address: string, textOnly: boolean): Endpoint | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const api = url && modelApiAt(url, textOnly);
  if (!api) return undefined;
  const port = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
  return { address: url.hostname.replace(/^\[|\]$/g, ''), port, provider: api.provider };
}
