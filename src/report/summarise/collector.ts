import {
  ANSWER,
  CACHED,
  CLIENT,
  COMPRESSED,
  ERROR_TYPE,
  GEN_AI,
  GEN_AI_USAGE,
  GROWTH,
  HTTP_ROUTE,
  MARK,
  PREFIX,
  REQUEST_ID,
  USEFUL_CHECKED,
  WAIT_SPAN,
} from '../../attributes.ts';
import { InputError } from '../input-error.ts';
import { LIMITS } from '../limits.ts';
import type { TimeWindow } from '../read/source.ts';
import type { Attributes, Span } from '../span.ts';
import { flagOf, isModelCall, isPage, isRequest, numberOf, outcomeOf, textOf } from '../span.ts';
import { earlySharesOf } from '../step-name.ts';
import { type Basis, basisOf } from './basis.ts';
import { type By, byOf } from './by.ts';
import { FigureTable } from './figures.ts';
import type { CallRecord, Environment, ModelName, Owner, PageRecord, RequestRecord } from './records.ts';
import {
  CALL_FIGURES,
  CHANGED_IN,
  ENVIRONMENT_ATTRIBUTES,
  IS_COMPRESSED,
  PAGE_FIGURES,
  PREFIX_PARTS,
  REQUEST_FIGURES,
  START_US,
  TOTAL_MS,
  UNBILLED,
} from './records.ts';
import { SpanTree, spanKey } from './span-tree.ts';

export interface Selection extends TimeWindow {
  service: string | undefined;
  by: string | undefined;
}

export function inWindow({ fromMs = -Infinity, toMs = Infinity }: TimeWindow, startUs: number): boolean {
  return startUs >= fromMs * 1000 && startUs <= toMs * 1000;
}

/** Keeps what a report needs of each span, in any order of arrival, and nothing of the rest. Repeats stay in. */
export class Collector {
  readonly requests: RequestRecord[] = [];
  readonly calls: CallRecord[] = [];
  readonly pages: PageRecord[] = [];
  readonly tree = new SpanTree();
  /** Every service with a request, selected or not. */
  readonly services = new Set<string>();
  /** Those whose request started outside the window. */
  readonly excluded = new Set<Owner>();
  /** The ids of the selected spans that lost attributes. A set, as a span may come twice. */
  readonly withDroppedAttributes = new Set<string>();
  spans = 0;

  readonly #by: By | undefined;
  readonly #values = new Set<string>();
  readonly #names = new Map<string, string>();
  readonly #owners = new Map<string, Owner>();
  readonly #environments = new Map<string, Environment>();
  readonly #bases = new Map<string, Basis>();
  readonly #models = new Map<string, ModelName>();
  readonly #tables = { requests: new FigureTable(), calls: new FigureTable(), pages: new FigureTable() };

  readonly #selection: Selection;
  readonly #maxKept: number;

  constructor(selection: Selection, maxKept: number = LIMITS.keptSpans) {
    this.#selection = selection;
    this.#maxKept = maxKept;
    this.#by = selection.by === undefined ? undefined : byOf(selection.by);
  }

  add(span: Span): void {
    this.spans++;
    const request = isRequest(span);
    if (request) this.services.add(span.service);
    if (isPage(span)) this.#addPage(span);
    else if ((this.#selection.service ?? span.service) !== span.service) return;
    else if (request) this.#addRequest(span);
    else if (span.name !== WAIT_SPAN) this.#addInner(span);

    // Any span counts: one that is full may have lost the very attribute by which we know it as ours.
    if (span.droppedAttributes > 0 && inWindow(this.#selection, span.startUs))
      this.withDroppedAttributes.add(span.traceId + span.spanId);

    if (this.requests.length + this.calls.length + this.pages.length + this.withDroppedAttributes.size <= this.#maxKept)
      return;
    throw new InputError(
      `over the limit of ${this.#maxKept.toLocaleString('en-US')} request, model and page spans. ` +
        'Choose one --service, or read fewer files or a shorter time from Jaeger.',
    );
  }

  #addInner(span: Span): void {
    const call = isModelCall(span) ? this.#callOf(span, this.#sharedOwner(span)) : undefined;
    if (call) this.calls.push(call);
    // A request that lacks a step is left out of the blame, and the report says so.
    if (this.tree.size < LIMITS.linkedSpans) this.tree.add(span, call?.row);
  }

  #addRequest(span: Span): void {
    const isCallToo = isModelCall(span);
    const owner = isCallToo ? ownerOf(span) : this.#sharedOwner(span);
    if (!inWindow(this.#selection, span.startUs)) {
      this.excluded.add(owner);
      return;
    }
    const value = this.#by?.ofRequest(span);
    if (value !== undefined && this.#values.add(value).size > LIMITS.groups) throw tooManyGroups(this.#selection.by);
    const table = this.#tables.requests;
    const row = store(table, span, REQUEST_FIGURES);
    table.set(row, TOTAL_MS, span.durationUs / 1000);
    const basis = basisOf(span);
    const earlyShares = earlySharesOf(span).map(([id, ms]) => [spanKey(span, id), ms] as const);
    if (flagOf(span, COMPRESSED)) table.set(row, IS_COMPRESSED, 1);
    this.requests.push({
      table,
      row,
      owner,
      spanId: span.spanId,
      name: shared(this.#names, span.name, () => span.name),
      outcome: outcomeOf(span),
      errorType: this.#name(textOf(span, ERROR_TYPE)),
      selectedBy: textOf(span, ANSWER.selectedBy),
      usefulChecked: flagOf(span, USEFUL_CHECKED),
      growthSource: textOf(span, GROWTH.source),
      conversationId: textOf(span, GEN_AI.conversationId),
      environment: this.#environmentOf(span.resource),
      basis: shared(this.#bases, `${basis.from} ${basis.at}`, () => basis),
      route: this.#name(textOf(span, HTTP_ROUTE)),
      value,
      answerSpanId: textOf(span, ANSWER.spanId),
      author: this.#name(textOf(span, ANSWER.node) ?? textOf(span, ANSWER.model)),
      earlyShares: earlyShares.length ? new Map(earlyShares) : undefined,
      lastCall: isCallToo ? this.#callOf(span, owner) : undefined,
      page: undefined,
    });
  }

  #callOf(span: Span, owner: Owner): CallRecord {
    const table = this.#tables.calls;
    const row = store(table, span, CALL_FIGURES);
    const [provider, requested, responded] = [GEN_AI.provider, GEN_AI.requestModel, GEN_AI.responseModel].map((name) =>
      textOf(span, name),
    );
    const model = shared(this.#models, `${provider}\0${requested}\0${responded}`, () => ({
      provider,
      requested,
      responded,
    }));
    const changedIn = (PREFIX_PARTS as readonly unknown[]).indexOf(textOf(span, PREFIX.changedIn));
    if (changedIn >= 0) table.set(row, CHANGED_IN, changedIn);
    if (isUnbilled(span)) table.set(row, UNBILLED, 1);
    return { table, row, owner, model, spanId: span.spanId, value: this.#by?.ofCall(span), previous: undefined };
  }

  #addPage(span: Span): void {
    const table = this.#tables.pages;
    this.pages.push({
      table,
      row: store(table, span, PAGE_FIGURES),
      owner: ownerOf(span),
      spanId: span.spanId,
      parentId: span.parentId,
      requestId: textOf(span, REQUEST_ID),
      hidden: flagOf(span, CLIENT.hidden),
      requests: 0,
    });
  }

  #name(name: string | undefined): string | undefined {
    return name && shared(this.#names, name, () => name);
  }

  #sharedOwner(span: Span): Owner {
    const requestId = textOf(span, REQUEST_ID);
    // Most traces have one owner, which the trace id alone finds.
    const first = shared(this.#owners, span.traceId, () => ownerOf(span));
    if (first.service === span.service && first.requestId === requestId) return first;
    return shared(this.#owners, [span.traceId, span.service, requestId].join('\0'), () => ownerOf(span));
  }

  #environmentOf(resource: Attributes): Environment {
    const names = ENVIRONMENT_ATTRIBUTES.filter((name) => resource.has(name));
    const entries = names.map((name) => [name, String(resource.get(name))]);
    return shared(this.#environments, entries.join('\0'), () => Object.fromEntries(entries));
  }
}

export function tooManyGroups(by: string | undefined): InputError {
  return new InputError(`--by ${by} has more values than the limit of ${LIMITS.groups}. Group by something coarser.`);
}

function isUnbilled(call: Span): boolean {
  const gaveNothing = !call.attributes.has(MARK.chunk.attribute) && !call.attributes.has(GEN_AI_USAGE.input);
  return flagOf(call, CACHED) || (outcomeOf(call) === 'error' && gaveNothing);
}

function ownerOf(span: Span): Owner {
  return { traceId: span.traceId, service: span.service, requestId: textOf(span, REQUEST_ID), requests: undefined };
}

function shared<Value>(known: Map<string, Value>, key: string, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Value;
}

function store(table: FigureTable, span: Span, names: ReadonlySet<string>): number {
  const row = table.addRow();
  table.set(row, START_US, span.startUs);
  for (const name of span.attributes.keys()) {
    if (names.has(name)) table.set(row, name, numberOf(span, name));
  }
  return row;
}
