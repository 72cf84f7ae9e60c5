import { GEN_AI_USAGE, TOKEN_PART, type TokenPart } from '../../attributes.ts';
import { groupByKey } from '../group-by-key.ts';
import { figure } from './figures.ts';
import type { Price, PriceList } from './prices.ts';
import { type CallRecord, START_US, UNBILLED } from './records.ts';

/** `input` is that of the calls whose prompt's parts are not known. */
export type CostPart = TokenPart | 'input' | 'output';

export interface ModelCost {
  model: string | null;
  calls: number;
  unpricedCalls: number;
  usd: number | null;
}

/** An estimate at list prices, from reported counts. The sums leave the unpriced calls out, and are null if all are. */
export interface Cost {
  usd: number | null;
  usdPerRequest: number | null;
  unpricedCalls: number;
  prices: string;
  /** The dearest first. */
  byModel: ModelCost[];
  /** Each call's input is shared out by its estimated parts. */
  byPart: Partial<Record<CostPart, number>>;
}

const PARTS = Object.keys(TOKEN_PART) as TokenPart[];

export function costOf(calls: readonly CallRecord[], requests: number, prices: PriceList): Cost {
  const byPart: Cost['byPart'] = {};
  const billed = calls.filter((call) => !figure(call, UNBILLED));
  const byModel = [...groupByKey(billed, ({ model }) => model.requested ?? model.responded ?? null)].map(
    ([model, own]) => {
      const cost: ModelCost = { model, calls: own.length, unpricedCalls: 0, usd: null };
      for (const call of own) {
        const price = priceOf(call, prices);
        if (price) {
          cost.usd = (cost.usd ?? 0) + price.input + price.output;
          shareOut(call, price, byPart);
        } else cost.unpricedCalls++;
      }
      return cost;
    },
  );
  const usd = byModel.reduce<number | null>((sum, model) => (model.usd === null ? sum : (sum ?? 0) + model.usd), null);
  return {
    usd,
    usdPerRequest: usd === null ? null : usd / requests,
    unpricedCalls: byModel.reduce((sum, { unpricedCalls }) => sum + unpricedCalls, 0),
    prices: prices.source,
    byModel: byModel.sort((a, b) => (b.usd ?? -1) - (a.usd ?? -1)),
    byPart,
  };
}

function priceOf(call: CallRecord, prices: PriceList): Price | undefined {
  const [input, output] = [figure(call, GEN_AI_USAGE.input), figure(call, GEN_AI_USAGE.output)];
  if (input === undefined || output === undefined) return undefined;
  const cacheRead = figure(call, GEN_AI_USAGE.cacheRead) ?? 0;
  const cacheWrite = figure(call, GEN_AI_USAGE.cacheCreation) ?? 0;
  return prices.priceOf(call.model, (figure(call, START_US) ?? 0) / 1000, { input, output, cacheRead, cacheWrite });
}

function shareOut(call: CallRecord, { input, output }: Price, byPart: Cost['byPart']): void {
  const add = (part: CostPart, usd: number) => {
    if (usd > 0) byPart[part] = (byPart[part] ?? 0) + usd;
  };
  const tokens = PARTS.map((part) => figure(call, TOKEN_PART[part]) ?? 0);
  const whole = tokens.reduce((sum, count) => sum + count);
  if (whole === 0) add('input', input);
  else for (const [index, part] of PARTS.entries()) add(part, (input * (tokens[index] as number)) / whole);
  add('output', output);
}
