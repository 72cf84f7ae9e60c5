import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { calcPrice, type ModelPrice } from '@pydantic/genai-prices';
import type { ModelName } from './records.ts';

/** The user's prices by model name, in the table's own form. */
export interface OwnPrices {
  file: string;
  byModel: ReadonlyMap<string, ModelPrice>;
}

export interface Counts {
  /** With cached tokens. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** In US dollars. */
export interface Price {
  input: number;
  output: number;
}

const TABLE = '@pydantic/genai-prices';
/** The table has prices that start on a date or hold at a time of day. None changes within a half hour. */
const PERIOD_MS = 1_800_000;

/** Prices calls from the user's file, or else from the table that comes with the command. Nothing is fetched. */
export class PriceList {
  /** Names the prices, for the report to cite. */
  readonly source: string;
  readonly #own: OwnPrices | undefined;
  /** The table's own calculation takes 17 µs a call, so it is asked once for each model and period. */
  readonly #listed = new Map<ModelName, Map<number, ModelPrice | undefined>>();

  constructor(own?: OwnPrices) {
    const manifest = join(dirname(createRequire(import.meta.url).resolve(TABLE)), '../package.json');
    const table = `genai-prices ${JSON.parse(readFileSync(manifest, 'utf8')).version}`;
    this.#own = own;
    this.source = own ? `${own.file}, then ${table}` : table;
  }

  /** Undefined for a model that has no price, and for counts that contradict each other. */
  priceOf(model: ModelName, atMs: number, { input, output, cacheRead, cacheWrite }: Counts): Price | undefined {
    const own = this.#own?.byModel;
    const prices = own?.get(model.requested ?? '') ?? own?.get(model.responded ?? '') ?? this.#listedFor(model, atMs);
    const uncached = input - cacheRead - cacheWrite;
    if (prices?.input_mtok === undefined || prices.output_mtok === undefined || uncached < 0) return undefined;
    const cost = (tokens: number, name: string) => (tokens * rateAt(prices[name] ?? prices.input_mtok, input)) / 1e6;
    return {
      input:
        cost(uncached, 'input_mtok') +
        cost(cacheRead, 'cache_read_mtok') +
        cost(cacheWrite, 'cache_write_mtok') +
        rateAt(prices.requests_kcount, input) / 1e3,
      output: cost(output, 'output_mtok'),
    };
  }

  #listedFor(model: ModelName, atMs: number): ModelPrice | undefined {
    const period = Math.floor(atMs / PERIOD_MS);
    const byPeriod = this.#listed.get(model) ?? new Map<number, ModelPrice | undefined>();
    if (!byPeriod.has(period)) {
      const options = { providerId: model.provider?.replace('x_ai', 'x-ai'), timestamp: new Date(atMs) };
      const find = (name: string | undefined) => (name ? calcPrice({}, name, options)?.model_price : undefined);
      // What was requested may be an alias, or the name of a deployment.
      this.#listed.set(model, byPeriod.set(period, find(model.responded) ?? find(model.requested)));
    }
    return byPeriod.get(period);
  }
}

/** A prompt past a tier's start pays that tier's rate for all its tokens. */
function rateAt(price: ModelPrice[string], input: number): number {
  if (typeof price !== 'object') return price ?? 0;
  return price.tiers.findLast(({ start }) => input > start)?.price ?? price.base;
}
