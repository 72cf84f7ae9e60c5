const BLOCK_ROWS = 4096;

/** Numbers by row and name, in typed arrays: as fields of objects they would take three times the memory. */
export class FigureTable {
  readonly #columns = new Map<string, Float64Array[]>();
  #rows = 0;

  addRow(): number {
    return this.#rows++;
  }

  set(row: number, name: string, value: number | undefined): void {
    if (value === undefined) return;
    const blocks = this.#columns.get(name) ?? [];
    if (blocks.length === 0) this.#columns.set(name, blocks);
    const index = Math.floor(row / BLOCK_ROWS);
    blocks[index] ??= new Float64Array(BLOCK_ROWS).fill(Number.NaN);
    blocks[index][row % BLOCK_ROWS] = value;
  }

  get(row: number, name: string): number | undefined {
    const value = this.#columns.get(name)?.[Math.floor(row / BLOCK_ROWS)]?.[row % BLOCK_ROWS];
    return Number.isNaN(value) ? undefined : value;
  }
}

/** A record whose numeric attributes live in a `FigureTable`. */
export interface Row {
  table: FigureTable;
  row: number;
}

export function figure({ table, row }: Row, name: string): number | undefined {
  return table.get(row, name);
}

export interface Total {
  count: number;
  sum: number | null;
  mean: number | null;
}

/** Over the items that have a value. It makes no array, since a report takes dozens of totals over every call. */
export function totalOf<Item>(items: readonly Item[], read: (item: Item) => number | undefined): Total {
  let [count, sum] = [0, 0];
  for (const item of items) {
    const value = read(item);
    if (value === undefined) continue;
    count++;
    sum += value;
  }
  return count ? { count, sum, mean: sum / count } : { count, sum: null, mean: null };
}

export function present<Item, Value>(items: readonly Item[], read: (item: Item) => Value | undefined): Value[] {
  const values: Value[] = [];
  for (const item of items) {
    const value = read(item);
    if (value !== undefined) values.push(value);
  }
  return values;
}
