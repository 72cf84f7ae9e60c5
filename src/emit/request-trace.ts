import { randomUUID } from 'node:crypto';
import { type Attributes, type Context, isSpanContextValid, type Span, SpanKind, trace } from '@opentelemetry/api';
import {
  COMPRESSED,
  FLOW,
  GEN_AI,
  GEN_AI_USAGE,
  type IoKind,
  PREFIX,
  REQUEST,
  REQUEST_ID,
  SERVER,
  WAIT_SPAN,
} from '../attributes.ts';
import { statusOf } from '../derive/call-stats.ts';
import { callStallMs, outputSpeed } from '../derive/flow.ts';
import { callMarks } from '../derive/marks.ts';
import type { Summary } from '../derive/summary.ts';
import { isStep } from '../derive/wait-phases.ts';
import { isCall, type Run, type RunId } from '../record/runs.ts';
import { guarded } from './diagnostics.ts';
import { HeldSpans } from './held-spans.ts';
import { currentInstruments, type Instruments, recordOperation, recordRequest } from './metrics.ts';
import { type RequestLabels, writeInvocation, writeOwnAttributes, writeRequest } from './request-span.ts';
import { operationAttributes, startAttributes, writeAttempts, writeCall } from './run-span.ts';
import { Timeline } from './timeline.ts';
import { writeWaited } from './waited.ts';
import { write, writeAll, writeMarks, writeStatus } from './write-attributes.ts';

const CLIENT_KINDS: readonly (IoKind | undefined)[] = ['chat', 'embedding', 'retrieval'];

/** The spans and metrics of one request. */
export class RequestTrace {
  /** Set by whoever learns it first. */
  conversationId: string | undefined;
  private readonly instruments: Instruments | undefined = guarded('the meter provider', currentInstruments);
  private readonly timeline = new Timeline();
  private readonly spans: (Span | undefined)[] = [];
  private readonly held = new HeldSpans(this.timeline, this.spans);
  private holdsSpans = true;
  private root: Context | undefined;
  private id: string | undefined;
  private isIdChosen = false;
  /** An ended span is not recording, but a call that is made after a client has left still needs its own. */
  private wasSampled = true;

  get requestId(): string {
    this.id ??= randomUUID();
    return this.id;
  }

  /** An id that the application chose itself outranks a header's. */
  name(id: string | undefined, isChosen: boolean): void {
    if (id === undefined || this.isIdChosen) return;
    this.id = isChosen ? id : (this.id ?? id);
    this.isIdChosen = isChosen;
  }

  /** Whether the application has chosen an id for this request, and `id` is not it. */
  isAnotherThan(id: string | undefined): boolean {
    return this.isIdChosen && id !== undefined && id !== this.id;
  }

  get traceId(): string | null {
    const context = this.spans[0]?.spanContext();
    return context && isSpanContextValid(context) ? context.traceId : null;
  }

  /** True until a sampler has said otherwise. */
  get isSampled(): boolean {
    return this.wasSampled;
  }

  get hasMetrics(): boolean {
    return this.instruments !== undefined;
  }

  /** The context in which the request's span is active, once that has begun. */
  get rootContext(): Context | undefined {
    return this.root;
  }

  /** Starts the run's span, if it is of a kind that has one. */
  start(run: Run, parent: Context): Span | undefined {
    const name = spanNameOf(run) ?? (run.parent ? undefined : `request ${run.name}`);
    if (name === undefined) return undefined;
    const isClient = run.kind === 'model' || CLIENT_KINDS.includes(run.facts.ioKind);
    const kind = isClient ? SpanKind.CLIENT : SpanKind.INTERNAL;
    const span = this.timeline.start(name, kind, startAttributes(run), run.start.at, parent);
    this.spans[run.id] = span;
    if (run.parent) return span;
    this.root = span ? trace.setSpan(parent, span) : parent;
    this.wasSampled = span?.isRecording() ?? false;
    return span;
  }

  add(id: RunId, attributes: Attributes): void {
    this.spans[id]?.setAttributes(attributes);
  }

  /** The root's span stays open, since it is the request's too. */
  runEnded(run: Run): void {
    const { instruments } = this;
    const span = this.spans[run.id];
    if (instruments) guarded('recording metrics', () => recordOperation(instruments, run));
    if (!span || !run.parent || !run.end) return;
    if (span.isRecording()) guarded('describing a run', () => this.describe(span, run, true));
    if (this.holdsSpans && span.isRecording() && isStep(run)) this.held.hold(run);
    else this.held.end(run);
  }

  /** Ends the spans that are held until the wait is known, and holds no more. */
  releaseSpans(): void {
    this.holdsSpans = false;
    this.held.release();
  }

  /** Ends the span of a root that turned out to be no request, since it called no model. */
  rootEnded(root: Run, name: string, at: number): void {
    const span = this.spans[0];
    this.releaseSpans();
    if (!span) return;
    guarded('describing a run', () => {
      this.describe(span, root, true);
      if (spanNameOf(root) === undefined) span.updateName(name);
    });
    this.timeline.end(span, at);
  }

  requestEnded(root: Run, summary: Summary, labels: RequestLabels, at: number): void {
    const { instruments } = this;
    const span = this.spans[0];
    if (span?.isRecording()) guarded('describing a request', () => this.describeRequest(span, root, summary, labels));
    this.releaseSpans();
    if (span) this.timeline.end(span, at);
    if (instruments) guarded('recording metrics', () => recordRequest(instruments, labels.name, summary));
  }

  /** `isOwnSpan` is false where the span is the request's too, and takes the request's status and marks. */
  private describe(span: Span, run: Run, isOwnSpan: boolean): void {
    const status = statusOf(run);
    writeAll(span, GEN_AI_USAGE, run.details.usage);
    if (run.attempts) writeAttempts(span, this.timeline, run.attempts);
    writeAll(span, SERVER, run.details.endpoint);
    // A pause shows only by its requests and its result that it was a model call, and whose.
    if (run.kind === 'io') span.setAttributes(operationAttributes(run));
    if (isCall(run)) writeCall(span, run);
    writeAll(span, PREFIX, run.details.prefixChange);
    if (!isOwnSpan) return;
    if (status && (status !== 'completed' || isCall(run))) writeStatus(span, status, run.outcome?.errorName);
    if (!isCall(run)) return;
    this.identify(span);
    writeMarks(span, this.timeline, run.start.at, callMarks(run));
    write(span, FLOW.stallMs, callStallMs(run));
    write(span, FLOW.outputTokensPerSecond, outputSpeed(run));
  }

  private describeRequest(span: Span, root: Run, summary: Summary, labels: RequestLabels): void {
    const { timeline } = this;
    const { stats, marks, answer } = summary;
    span.setAttribute(REQUEST, true);
    writeStatus(span, stats.status, stats.errorName);
    writeMarks(span, timeline, root.start.at, marks);
    this.identify(span);
    writeRequest(span, summary, labels, answer?.call?.parent && this.spans[answer.call.id]);
    if (!root.details.operation) writeInvocation(span, summary.calls, labels.name);
    write(span, COMPRESSED, root.details.compressed);
    writeWaited(span, summary, this.spans, this.held.sentEarly);
    this.releaseSpans();
    this.describe(span, root, false);
    if (labels.attributes) writeOwnAttributes(span, labels.attributes, this.conversationId !== undefined);
    if (labels.name !== root.name) span.updateName(`request ${labels.name}`);
    if (!marks.answer || !this.root) return;
    const wait = timeline.start(WAIT_SPAN, SpanKind.INTERNAL, undefined, root.start.at, this.root);
    if (wait) timeline.end(wait, marks.answer.at);
  }

  private identify(span: Span): void {
    span.setAttribute(REQUEST_ID, this.requestId);
    write(span, GEN_AI.conversationId, this.conversationId);
  }
}

function spanNameOf({ kind, facts, details: { operation = 'chat', model } }: Run): string | undefined {
  if (kind !== 'model') return facts.spanName;
  return model ? `${operation} ${model}` : operation;
}
