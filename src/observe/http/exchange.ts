import type { Context } from '@opentelemetry/api';
import { guarded } from '../../emit/diagnostics.ts';
import type { Fields } from '../../fields.ts';
import type { IncomingHeaders } from '../../options.ts';
import { ABANDONED, COMPLETED, type Outcome } from '../../record/runs.ts';
import { givenRequestId, withRemoteParent } from '../headers.ts';
import { Holds } from '../holds.ts';
import type { Scope } from '../scope.ts';
import { type Arrival, type Opener, startRequest } from '../start-run.ts';
import { awaitJob, takeJob } from './awaited-jobs.ts';
import { isCutOff, type Outgoing, sentHeader, sentStatus } from './outgoing.ts';
import { ResponseBody } from './response-body.ts';
import { routeFinder } from './route.ts';
import { isSignOff, mayBeSignOff } from './sign-off.ts';

const TURN_GAP_MS = 10_000;
const MAX_RUNS_IN_TURN = 500;
const ACCEPTED = 202;
const ALL = ['wrapper', 'stream', 'call'] as const;
/** What starts this long after a client left is not for that client: a timer or a pool has kept its async context. */
const AFTERMATH_MS = 60_000;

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
  /** Kept only if it is short. */
  private lastWrite: string | Uint8Array | undefined;
  private jobId: string | undefined;
  /** Set when the client has left. Work that starts before this time is part of its abandoned request. */
  private aftermathEnd: number | undefined;

  constructor(incoming: object, outgoing: Outgoing) {
    this.messages = { incoming: incoming as Fields, outgoing };
  }

  get isOpen(): boolean {
    return this.messages !== undefined;
  }

  get root(): Scope | undefined {
    const request = this.scope?.request;
    return request && (this.isInAftermath() ?? !request.hasEnded) ? this.scope : undefined;
  }

  open(context: Context, opener: Opener): Scope | undefined {
    if (this.hasServedItsTurn()) this.close(() => this.finish(COMPLETED));
    if (!this.scope && this.messages && this.isInAftermath() !== false) this.begin(this.messages, context, opener);
    // The run that is starting has yet to take its hold.
    if (this.isInAftermath()) queueMicrotask(() => this.endOnceRequest());
    return this.root;
  }

  sentHeaders(): void {
    const outgoing = this.messages?.outgoing;
    if (outgoing && !this.scope) this.jobId = awaitJob(sentHeader(outgoing, 'content-location'), this);
  }

  wrote(chunk: unknown, encoding: unknown, isLast: boolean): void {
    const outgoing = this.messages?.outgoing;
    if (!outgoing || this.aftermathEnd !== undefined) return;
    // A client that has left is written to in vain.
    if (isCutOff(outgoing)) {
      this.closed();
      return;
    }
    const { scope } = this;
    if (scope) this.lastWrite = mayBeSignOff(chunk) ? chunk : undefined;
    // A compressed response cannot be read without its first bytes, which may come before any run.
    if (scope || !isLast) {
      this.body ??= new ResponseBody(outgoing);
      this.body.wrote(chunk, encoding, scope?.request);
    }
    if (isLast) this.ended(sentStatus(outgoing));
  }

  /** With no run yet, the first one to start will find that the client has left. */
  closed(): void {
    if (!this.messages) return;
    // A client may hang up on reading a stream's last event, before the server ends the response.
    if (this.lastWrite && isSignOff(this.lastWrite)) {
      this.ended(sentStatus(this.messages.outgoing));
      return;
    }
    this.aftermathEnd ??= performance.now() + AFTERMATH_MS;
    if (this.scope) this.left();
    else this.body = undefined;
  }

  /** A response that stays open for turn after turn would otherwise be one request, growing and never exported. */
  private hasServedItsTurn(): boolean {
    const runs = this.messages && this.scope?.run?.children;
    const endedAt = runs?.at(-1)?.end?.at;
    if (!runs || endedAt === undefined) return false;
    const isOver = runs.length >= MAX_RUNS_IN_TURN || performance.now() - endedAt >= TURN_GAP_MS;
    return isOver && runs.every(({ end }) => end) && this.scope?.request?.record.exitOf(0).hasFoundAny() === true;
  }

  /** Undefined where the client has not left. */
  private isInAftermath(): boolean | undefined {
    return this.aftermathEnd === undefined ? undefined : performance.now() < this.aftermathEnd;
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
    if (this.isInAftermath() || isCutOff(outgoing)) this.closed();
  }

  private ended(status: number): void {
    if (this.jobId) takeJob(this.jobId);
    const isRefusal = status >= 400;
    if (isRefusal) this.cutOff(false);
    if (status === ACCEPTED) this.scope?.request?.record.runGave(0, { isDeclared: true });
    this.close((scope) => {
      const exit = scope.request?.record.exitOf(scope.id);
      if (status >= 500) this.finish(this.lastFailure() ?? { status: 'error', errorName: String(status) });
      else if (isRefusal || exit?.hasFoundAny()) this.finish(COMPLETED);
      // With no answer in the response, it may yet come: a job goes on after a 202.
      else scope.holds?.whenFree(ALL, () => this.finish(COMPLETED));
    });
  }

  private left(): void {
    this.cutOff(true);
    // A server may break the connection itself, to tell of a failure.
    const outcome = this.lastFailure() ?? ABANDONED;
    this.close(({ request }) => {
      // If no model is ever called, the request ends as one does whose stream was dropped.
      request?.record.readerChanged(undefined, 'app holding');
      if (request?.isRequest) this.finish(outcome);
      else this.endOnceRequest();
    });
  }

  private cutOff(hasLeft: boolean): void {
    const record = this.scope?.request?.record;
    record?.runGave(0, { cutOff: { at: record.now(), hasLeft } });
  }

  private lastFailure(): Outcome | undefined {
    const outcome = this.scope?.run?.children.at(-1)?.outcome;
    return outcome?.status === 'error' ? outcome : undefined;
  }

  private endOnceRequest(): void {
    this.scope?.holds?.whenFree(ALL, () => {
      if (this.scope?.request?.isRequest) this.finish(ABANDONED);
    });
  }

  /** If a run has started, calls `then` once all that was written has been read. */
  private close(then: (scope: Scope) => void): void {
    const { scope, body } = this;
    const request = scope?.request;
    if (request) request.route = this.route ?? guarded('finding the route', () => this.findRoute?.());
    if (this.body?.isCompressed) request?.record.runDescribed(0, { compressed: true });
    request?.record.readerChanged('waiting', undefined);
    this.messages = undefined;
    this.findRoute = undefined;
    this.lastWrite = undefined;
    this.body = undefined;
    if (scope && body) body.end(() => then(scope));
    else if (scope) then(scope);
  }

  private finish(outcome: Outcome): void {
    this.scope?.request?.finish(outcome);
  }
}
