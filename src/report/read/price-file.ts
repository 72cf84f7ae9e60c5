import { createReadStream } from 'node:fs';
import type { ModelPrice } from '@pydantic/genai-prices';
import { at, InputError } from '../input-error.ts';
import type { OwnPrices } from '../summarise/prices.ts';
import { readDocuments } from './documents.ts';
import { isObject } from './shape.ts';

const EXAMPLE = '{ "my-model": { "input": 2.5, "output": 10 } }, in US dollars for a million tokens';
/** Our names, and the bundled table's. A file may use either. */
const RATES = new Map([
  ['input', 'input_mtok'],
  ['output', 'output_mtok'],
  ['cacheRead', 'cache_read_mtok'],
  ['cacheWrite', 'cache_write_mtok'],
]);

export async function readPriceFile(file: string): Promise<OwnPrices> {
  const byModel = new Map<string, ModelPrice>();
  const cutLine = await readDocuments(file, createReadStream(file), (document) =>
    at(file, () => {
      if (!isObject(document)) throw new InputError(`write prices as ${EXAMPLE}.`);
      for (const [model, rates] of Object.entries(document))
        byModel.set(
          model.trim(),
          at(`"${model}"`, () => pricesOf(rates)),
        );
    }),
  );
  if (cutLine) throw new InputError(`${file}, line ${cutLine}: the JSON is cut off.`);
  if (byModel.size === 0) throw new InputError(`${file} has no prices. Write them as ${EXAMPLE}.`);
  return { file, byModel };
}

function pricesOf(rates: unknown): ModelPrice {
  if (!isObject(rates)) throw new InputError(`write prices as ${EXAMPLE}.`);
  const prices: ModelPrice = {};
  for (const [name, value] of Object.entries(rates)) {
    const key = RATES.get(name) ?? [...RATES.values()].find((known) => known === name);
    // A misspelt cache price would otherwise be billed as plain input without a word.
    if (!key) throw new InputError(`"${name}" is none of ${[...RATES.keys()].join(', ')}.`);
    if (value !== null) prices[key] = rateOf(name, value);
  }
  if (prices.input_mtok !== undefined && prices.output_mtok !== undefined) return prices;
  throw new InputError('give both "input" and "output".');
}

function rateOf(name: string, value: unknown): number {
  const rate = typeof value === 'string' && /^\s*\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
  if (typeof rate === 'number' && rate >= 0 && Number.isFinite(rate)) return rate;
  throw new InputError(`"${name}" is ${JSON.stringify(value).slice(0, 40)}. Give a number, 0 or more, such as 2.5.`);
}
