import { WAITED_MS } from '../../attributes.ts';
import { numberOf, outcomeOf, type Span } from '../span.ts';
import { type StepName, stepNameOf } from '../step-name.ts';
import { firstWhere } from './bisect.ts';
import { FigureTable } from './figures.ts';

/** One span below a request. */
export interface Branch {
  key: number;
  /** Undefined for a span that only links a step to its request. */
  step: StepName | undefined;
  startUs: number;
  durationUs: number;
  waitedMs: number | undefined;
  hasFailed: boolean;
  /** Its row among the model calls. */
  callRow: number | undefined;
}

/**
 * A number that stands for a span, since its ids as strings would take more memory than all else that is kept of it. It
 * covers the service, so that no branch leads into another one.
 */
export function spanKey({ service, traceId }: Pick<Span, 'service' | 'traceId'>, spanId: string): number {
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (const text of [service, traceId, spanId]) {
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      high = Math.imul(high ^ code, 0x01000193) ^ (low >>> 15);
      low = Math.imul(low ^ code, 0x5bd1e995) ^ (high >>> 13);
    }
  }
  // The 53 bits that a double holds exactly.
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Who is whose parent, for spans that come in any order. Nodes and tools have no other link to their request. */
export class SpanTree {
  readonly #table = new FigureTable();
  readonly #names: StepName[] = [];
  readonly #nameIndex = new Map<string, number>();
  #size = 0;
  #byParent: { rows: Uint32Array; parents: Float64Array } | undefined;

  get size(): number {
    return this.#size;
  }

  add(span: Span, callRow: number | undefined): void {
    if (span.parentId === undefined) return;
    const table = this.#table;
    const row = table.addRow();
    const step = stepNameOf(span);
    this.#size++;
    this.#byParent = undefined;
    table.set(row, 'key', spanKey(span, span.spanId));
    table.set(row, 'parent', spanKey(span, span.parentId));
    table.set(row, 'start', span.startUs);
    table.set(row, 'duration', span.durationUs);
    if (!step) return;
    table.set(row, 'name', this.#indexOf(step));
    table.set(row, 'waited', numberOf(span, WAITED_MS));
    table.set(row, 'call', callRow);
    if (outcomeOf(span) === 'error') table.set(row, 'failed', 1);
  }

  /** A span that was delivered twice is there twice. */
  childrenOf(key: number): Branch[] {
    this.#byParent ??= this.#sorted();
    const { rows, parents } = this.#byParent;
    const children: Branch[] = [];
    const first = firstWhere(parents.length, (index) => (parents[index] as number) >= key);
    for (let index = first; parents[index] === key; index++) children.push(this.#branch(rows[index] as number));
    return children;
  }

  #branch(row: number): Branch {
    const table = this.#table;
    const name = table.get(row, 'name');
    return {
      key: table.get(row, 'key') as number,
      step: name === undefined ? undefined : this.#names[name],
      startUs: table.get(row, 'start') as number,
      durationUs: table.get(row, 'duration') as number,
      waitedMs: table.get(row, 'waited'),
      hasFailed: table.get(row, 'failed') === 1,
      callRow: table.get(row, 'call'),
    };
  }

  #sorted(): { rows: Uint32Array; parents: Float64Array } {
    const parentOf = new Float64Array(this.#size).map((_, row) => this.#table.get(row, 'parent') as number);
    const rows = new Uint32Array(this.#size).map((_, row) => row);
    rows.sort((a, b) => (parentOf[a] as number) - (parentOf[b] as number) || a - b);
    return { rows, parents: parentOf.sort() };
  }

  #indexOf(step: StepName): number {
    const key = `${step.kind} ${step.name}`;
    if (!this.#nameIndex.has(key)) this.#nameIndex.set(key, this.#names.push(step) - 1);
    return this.#nameIndex.get(key) as number;
  }
}
