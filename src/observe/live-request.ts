import type { Context } from '@opentelemetry/api';
import type { MeasuredFrom } from '../attributes.ts';
import { type Summary, statsOf, summarise } from '../derive/summary.ts';
import { asks, guarded, warnOnce } from '../emit/diagnostics.ts';
import { output } from '../emit/providers.ts';
import { RequestTrace } from '../emit/request-trace.ts';
import { DEFAULT_IDLE_TIMEOUT_MS, environmentDefaults, filled, type RequestSettings, settings } from '../options.ts';
import type { Instant } from '../record/clock.ts';
import { RequestRecord } from '../record/request-record.ts';
import { ABANDONED, enclosing, isCutShort, type Outcome, type Run, type RunId } from '../record/runs.ts';
import type { Stats } from '../stats.ts';
import { CallIndex } from './call-index.ts';
import { unwatch, type Watched, watch } from './idle-watch.ts';
import type { Retrieved } from './retrieved.ts';

/** An observer's hold on a run that has not ended. */
export interface OpenRun {
  /** Called before the run is ended from outside, so that the observer can say what it knows and let go. */
  ending(): void;
  /** The patches are being removed. */
  unpatched(): void;
}

/**
 * Sockets, signals and web streams keep their async context alive long after a request. They reach the request only
 * through this, so that its record can die young: collecting an old one costs more than building it.
 */
export interface Link {
  request: LiveRequest | undefined;
  /** Where the request's span is active. */
  context: Context | undefined;
}

/** Joins one request's record to its spans, and decides when it is over. */
export class LiveRequest implements Watched {
  readonly record: RequestRecord;
  readonly trace = new RequestTrace();
  readonly link: Link = { request: this, context: undefined };
  readonly calls = new CallIndex();
  retrieved: Retrieved | undefined;
  watchIndex = -1;
  /** A pause outside any request is traced like one, but is none. Usage reported inside it is not its own. */
  enclosingPause: { record: RequestRecord; id: RunId } | undefined;
  route: string | undefined;

  #options: RequestSettings = settings.defaults ?? environmentDefaults();
  #ownOptions: RequestSettings | undefined;
  #outcome: Outcome | undefined;
  #end: Instant | undefined;
  #summary: Summary | undefined;
  #isRequest = false;
  #hasWrapper = false;
  #hasGraph = false;
  #outlivesRoot = false;
  #isLoose = false;
  #openRuns: (OpenRun | undefined)[] = [];
  /** The observers that `loosen` let go of. One that is still alive must be told of its end, or its listeners stay. */
  #looseRuns: Map<RunId, WeakRef<OpenRun>> | undefined;
  #endings: Map<RunId, () => void> | undefined;
  readonly #outer: Context;

  constructor(startTime: number, measuredFrom: MeasuredFrom, outer: Context) {
    this.record = new RequestRecord(startTime, measuredFrom, (run) => this.#runEnded(run));
    this.#outer = outer;
    if (output.isMuted) this.record.missed('runs');
    this.#applyOptions();
  }

  get options(): RequestSettings {
    return this.#options;
  }

  get outcome(): Outcome | undefined {
    return this.#outcome;
  }

  get hasEnded(): boolean {
    return this.#outcome !== undefined;
  }

  /** A root that has no wrapper and calls no model is traced, but is no request. */
  get isRequest(): boolean {
    return this.#isRequest;
  }

  get hasGraph(): boolean {
    return this.#hasGraph;
  }

  get idleTimeoutMs(): number {
    const { idleTimeoutMs } = this.#options;
    return idleTimeoutMs !== undefined && idleTimeoutMs > 0 ? idleTimeoutMs : DEFAULT_IDLE_TIMEOUT_MS;
  }

  /** False where nobody would see the figures: unsampled, with no metrics and no wrapper. */
  get isMeasured(): boolean {
    return this.needsTokens || this.trace.hasMetrics;
  }

  /** Metrics hold reported counts only, so they need no estimate. */
  get needsTokens(): boolean {
    return this.#hasWrapper || this.trace.isSampled;
  }

  /** Options fill what earlier ones left unset. */
  addOptions(options: RequestSettings): void {
    const { answerFrom, isUseful, countTokens, idleTimeoutMs, allTools, metadataKeys, attributes } = options;
    const earlier = this.#ownOptions ?? {};
    this.#ownOptions = filled(earlier, { answerFrom, isUseful, countTokens, idleTimeoutMs, allTools, metadataKeys });
    if (attributes) this.#ownOptions.attributes = { ...attributes, ...earlier.attributes };
    this.#options = filled(this.#ownOptions, this.#options);
    this.#applyOptions();
    if (idleTimeoutMs !== undefined && this.watchIndex >= 0) watch(this);
  }

  /** A wrapper is about to join, whose `stats` work whether or not the trace is sampled. */
  wantStats(): void {
    if (!this.isMeasured) this.record.missed('runs');
    this.#hasWrapper = true;
  }

  runStarted(run: Run, observer: OpenRun): void {
    this.#openRuns[run.id] = observer;
    this.#hasWrapper ||= run.kind === 'wrapper';
    this.#hasGraph ||= run.kind === 'graph';
    this.#isRequest ||= run.facts.isRemote === true || run.details.cached === true;
    this.#isRequest ||= run.kind === 'wrapper' || run.kind === 'model';
    if (this.watchIndex < 0) watch(this);
  }

  /** `observer` is told first, even where the request has let go of it. */
  runEnded(id: RunId, outcome: Outcome, observer: OpenRun): void {
    if (this.#isLoose && !this.record.run(id).end) this.#openRuns[id] = observer;
    this.record.runEnded(id, outcome);
  }

  /** The root's span begins only when it is needed: a root that turns out to be plumbing alone never has one. */
  rootContext(): Context {
    if (!this.trace.rootContext && !this.#end) this.trace.start(this.record.run(0), this.#outer);
    return this.trace.rootContext ?? this.#outer;
  }

  /** The root's stream still has to deliver what it holds. Whoever watches its reader will call `finish`. */
  outliveRoot(): void {
    this.#outlivesRoot = true;
  }

  /** The figures of what one wrapper covers, once it has ended. */
  async statsOf(wrapper: RunId): Promise<Stats> {
    const top = this.record.run(wrapper);
    if (!top.end) {
      await new Promise<void>((resolve) => {
        this.#endings ??= new Map();
        this.#endings.set(wrapper, resolve);
      });
    }
    const summary =
      (top.parent ? undefined : this.#summary) ?? this.#summarise(top, top.end as Instant, top.outcome as Outcome);
    const { requestId, traceId } = this.trace;
    return { ...statsOf(summary, this.record.run(0).start), requestId, traceId };
  }

  finish(outcome: Outcome): void {
    if (this.#outcome) return;
    this.#outcome = outcome;
    const end = this.record.now();
    this.record.atOnce(() => {
      this.record.requestEnded(outcome);
      guarded('summing up a request', () => this.#conclude(end, outcome));
      this.trace.releaseSpans();
    });
    this.#end = end;
    this.#releaseIfOver();
  }

  abandon(): void {
    this.record.atOnce(() => {
      this.finish(ABANDONED);
      this.record.runEnded(0, ABANDONED);
    });
  }

  loosen(): object | undefined {
    const [root] = this.#openRuns;
    this.#looseRuns ??= new Map();
    for (const [id, observer] of this.#openRuns.entries()) if (observer) this.#looseRuns.set(id, new WeakRef(observer));
    this.#openRuns = [];
    this.#isLoose = true;
    return root;
  }

  /** What starts from now on is not seen, so a request with more to come gives no totals. */
  unpatched(): void {
    if (this.record.run(0).kind !== 'model') this.record.missed('runs');
    this.trace.releaseSpans();
    for (const observer of [...this.#openRuns]) observer?.unpatched();
  }

  #applyOptions(): void {
    const { isUseful } = this.#options;
    if (!isUseful) return;
    this.record.usefulnessAsked(
      (text, partial, writing) =>
        writing?.run.details.selected !== false &&
        asks('isUseful', () => isUseful(text, partial as Record<string, unknown> | undefined)),
    );
  }

  #runEnded(run: Run): void {
    (this.#openRuns[run.id] ?? this.#looseRuns?.get(run.id)?.deref())?.ending();
    // Only what the application holds leads to the root's observer, which is how a lost request is known.
    if (run.parent || this.#isLoose) this.#openRuns[run.id] = undefined;
    const pause = run.details.usage && this.enclosingPause;
    if (pause) pause.record.runDescribed(pause.id, { countedElsewhere: true });
    this.trace.runEnded(run);
    this.#endings?.get(run.id)?.();
    if (!run.parent && run.outcome && (!this.#outlivesRoot || run.outcome.bySignal)) this.finish(run.outcome);
    else this.#releaseIfOver();
  }

  #summarise(top: Run, end: Instant, outcome: Outcome): Summary {
    return summarise(this.record.read(), { top, end, outcome, hasSelector: this.#options.answerFrom !== undefined });
  }

  #conclude(end: Instant, outcome: Outcome): void {
    const { record, trace } = this;
    const root = record.run(0);
    if (!this.#isRequest) {
      trace.rootEnded(root, this.#nameOf(undefined), end.at);
      return;
    }
    this.rootContext();
    if (!this.isMeasured) return;
    const summary = this.#summarise(root, end, outcome);
    const name = this.#nameOf(summary.answer?.author);
    const { answerFrom, isUseful, attributes } = this.#options;
    const { runs, droppedRuns } = record.read();
    const usefulChecked = isUseful !== undefined && (!summary.answer || summary.answer.at !== undefined);
    this.#summary = summary;
    trace.requestEnded(root, summary, { name, route: this.route, usefulChecked, droppedRuns, attributes }, end.at);

    const isWhole = !isCutShort(summary.stats) && summary.stats.status !== 'interrupted';
    if (!answerFrom || !isWhole || summary.calls.some(({ details }) => details.selected)) return;
    const nodes = runs.filter(({ kind }) => kind === 'node').sort((a, b) => (a.end?.at ?? 0) - (b.end?.at ?? 0));
    const names = [...new Set(nodes.map((node) => node.name))].join(', ');
    warnOnce(`answerFrom matched no model call in "${name}". The nodes that ran: ${names || 'none'}`);
  }

  /** An exchange is named after its wrapper, or else after the run that gave the answer. */
  #nameOf(author: Run | undefined): string {
    const root = this.record.run(0);
    if (root.kind !== 'exchange') return root.name;
    const named =
      root.children.find(({ kind }) => kind === 'wrapper') ??
      enclosing(
        author ?? this.record.read().runs.findLast(({ kind }) => kind === 'model'),
        ({ parent }) => parent === root,
      );
    return (named ?? root.children[0] ?? root).name;
  }

  #releaseIfOver(): void {
    if (!this.#end || this.record.hasOpenRuns) return;
    unwatch(this);
    this.#openRuns = [];
    this.retrieved = undefined;
    // What the framework still starts for a request that was cut short must be able to find it.
    if (isCutShort(this.#outcome)) return;
    this.link.context = this.rootContext();
    this.link.request = undefined;
  }
}
