import type { Context } from '@opentelemetry/api';
import { guarded } from '../../emit/diagnostics.ts';
import type { Fields } from '../../fields.ts';
import type { IncomingHeaders } from '../../options.ts';
import { ABANDONED, COMPLETED, type Outcome } from '../../record/runs.ts';
import { givenRequestId, withRemoteParent } from '../headers.ts';
import { Holds } from '../holds.ts';
import type { Scope } from '../scope.ts';
import { type Arrival, type Opener, startRequest } from '../start-run.ts';
import { type Outgoing, ResponseBody } from './response-body.ts';
import { routeFinder } from './route.ts';

const ALL = ['wrapper', 'stream', 'call'] as const;

/** One HTTP request and its response. It costs next to nothing until a run starts inside it. */
export class Exchange implements Arrival {
  /** Where the framework announces it. */
  route: string | undefined;
  private readonly arrivedAt = performance.now();
  /** Let go of when the response is over, since outgoing connections keep an async context alive. */
  private messages: { incoming: Fields; outgoing: Outgoing } | undefined;
  private scope: Scope | undefined;
  private body: ResponseBody | undefined;
  private findRoute: (() => string | undefined) | undefined;
  private hasLeft = false;

  constructor(incoming: object, outgoing: Outgoing) {
    this.messages = { incoming: incoming as Fields, outgoing };
  }

  get isOpen(): boolean {
    return this.messages !== undefined;
  }

  get root(): Scope | undefined {
    const request = this.scope?.request;
    // Work that goes on for a client that has left is no new request.
    return request && (this.hasLeft || !request.hasEnded) ? this.scope : undefined;
  }

  open(context: Context, opener: Opener): Scope | undefined {
    if (!this.scope && this.messages) this.begin(this.messages, context, opener);
    // The run that is starting has yet to take its hold.
    if (this.hasLeft) queueMicrotask(() => this.endOnceRequest());
    return this.root;
  }

  wrote(chunk: unknown, encoding: unknown, isLast: boolean): void {
    const outgoing = this.messages?.outgoing;
    if (!outgoing) return;
    const { scope } = this;
    // A client that has left is written to in vain.
    if (scope && outgoing.destroyed && !outgoing.writableEnded) this.left();
    else if (scope || !isLast) {
      this.body ??= new ResponseBody(outgoing);
      this.body.wrote(chunk, encoding, scope?.request);
    }
    if (isLast && this.messages) this.ended();
  }

  private begin({ incoming, outgoing }: NonNullable<Exchange['messages']>, active: Context, opener: Opener): void {
    const headers = incoming.headers as IncomingHeaders;
    const context =
      guarded('reading headers', () => withRemoteParent(withRemoteParent(active, opener.headers), headers)) ?? active;
    const { name, startTime } = opener;
    const scope = startRequest(
      { kind: 'exchange', name },
      { context },
      startTime ?? this.arrivedAt,
      startTime === undefined ? 'arrival' : 'wrapper',
    );
    scope.holds = new Holds();
    this.scope = scope;
    this.findRoute = routeFinder(incoming, active);
    scope.request?.trace.name(
      guarded('reading headers', () => givenRequestId({ headers: opener.headers }) ?? givenRequestId({ headers })),
      false,
    );
    scope.request?.record.exitOf(scope.id);
    scope.request?.record.readerChanged(undefined, 'waiting');
    if (outgoing.destroyed) this.left();
    else outgoing.once('close', () => this.left());
  }

  private ended(): void {
    const { scope, body } = this;
    this.close();
    const finish = (): void => {
      const exit = scope?.request?.record.exitOf(scope.id);
      // With no answer in the response, it may yet come: a job goes on after a 202.
      if (exit?.hasFoundAny()) this.finish(COMPLETED);
      else scope?.holds?.whenFree(ALL, () => this.finish(COMPLETED));
    };
    if (body) body.end(finish);
    else finish();
  }

  private left(): void {
    const { body, scope } = this;
    if (!this.messages) return;
    this.hasLeft = true;
    this.close();
    // If no model is ever called, the request ends as one does whose stream was dropped.
    scope?.request?.record.readerChanged(undefined, 'app holding');
    const last = scope?.run?.children.at(-1)?.outcome;
    // A server may break the connection itself, to tell of a failure.
    const finish = (): void =>
      scope?.request?.isRequest ? this.finish(last?.status === 'error' ? last : ABANDONED) : this.endOnceRequest();
    if (body) body.end(finish);
    else finish();
  }

  private endOnceRequest(): void {
    this.scope?.holds?.whenFree(ALL, () => {
      if (this.scope?.request?.isRequest) this.finish(ABANDONED);
    });
  }

  private close(): void {
    const request = this.scope?.request;
    if (request) request.route = this.route ?? guarded('finding the route', () => this.findRoute?.());
    request?.record.readerChanged('waiting', undefined);
    this.messages = undefined;
    this.findRoute = undefined;
    this.body = undefined;
  }

  private finish(outcome: Outcome): void {
    this.scope?.request?.finish(outcome);
  }
}
