import type { TokenPart, TokenSource } from '../../attributes.ts';
import type { Usage } from '../../record/usage.ts';
import type { TokenStats, UsageTotals } from '../../stats.ts';

/** One call to a language or an image model. */
export interface Spend {
  isImage: boolean;
  usage: Usage | undefined;
  parts: Record<TokenPart, number> | undefined;
}

export function estimatedInput({ parts }: Pick<Spend, 'parts'>): number | undefined {
  return parts && totalOf(parts);
}

export function totalOf({ system, tools, history, retrieved, context }: Record<TokenPart, number>): number {
  return system + tools + history + retrieved + context;
}

export function tokenTotals(spends: Spend[]): TokenStats | null {
  if (spends.length === 0) return null;
  const images = spends.filter(({ isImage }) => isImage);
  const language = images.length > 0 ? spends.filter(({ isImage }) => !isImage) : spends;
  const { input, inputEstimated, output, ratioInput, inputOutputRatio } = totals(spends);
  return {
    input,
    inputEstimated,
    output,
    ratioInput,
    inputOutputRatio,
    parts: sumParts(language),
    llm: images.length > 0 && language.length > 0 ? totals(language) : null,
    image:
      images.length > 0 ? { ...totals(images), imageTokens: sum(images, ({ usage }) => usage?.imageTokens) } : null,
    growth: growth(language),
  };
}

function totals(spends: Spend[]): UsageTotals {
  const inputOf = (spend: Spend): number | undefined => spend.usage?.input ?? estimatedInput(spend);
  // A sum that lacks a call would pass for the whole.
  const input = spends.every((spend) => inputOf(spend) !== undefined) ? sum(spends, inputOf) : null;
  const complete = spends.filter(({ usage }) => usage?.input !== undefined && usage.output !== undefined);
  const ratioInput = sum(complete, inputOf);
  const ratioOutput = sum(complete, ({ usage }) => usage?.output);
  return {
    input,
    inputEstimated: input === null ? null : input - (sum(spends, ({ usage }) => usage?.input) ?? 0),
    output: sum(spends, ({ usage }) => usage?.output),
    ratioInput,
    inputOutputRatio: ratioInput !== null && ratioOutput ? ratioInput / ratioOutput : null,
  };
}

function sum(spends: Spend[], countOf: (spend: Spend) => number | undefined): number | null {
  let total: number | null = null;
  for (const spend of spends) {
    const count = countOf(spend);
    if (count !== undefined) total = (total ?? 0) + count;
  }
  return total;
}

function sumParts(spends: Spend[]): Record<TokenPart, number> | null {
  const total = { system: 0, tools: 0, history: 0, retrieved: 0, context: 0 };
  for (const { parts } of spends) {
    if (!parts) return null;
    for (const part in total) total[part as TokenPart] += parts[part as TokenPart];
  }
  return spends.length > 0 ? total : null;
}

function growth(spends: Spend[]): TokenStats['growth'] {
  const first = spends[0];
  const last = spends.at(-1);
  if (!first || !last || first === last) return null;
  const between = (from: number | undefined, to: number | undefined, source: TokenSource): TokenStats['growth'] =>
    from && to !== undefined ? { ratio: to / from, tokens: to - from, source } : null;
  return (
    between(first.usage?.input, last.usage?.input, 'reported') ??
    between(estimatedInput(first), estimatedInput(last), 'estimated')
  );
}
