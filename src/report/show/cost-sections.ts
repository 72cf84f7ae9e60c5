import type { Cost, CostPart } from '../summarise/cost.ts';
import type { Group } from '../summarise/group.ts';
import { ABSENT, clip, count, estimated, percent, plural, usd } from './format.ts';
import { PART_LABELS } from './labels.ts';
import { type Cell, only, type Section, toned } from './section.ts';

const MODELS_LISTED = 10;
const LABELS: Record<CostPart, string> = { ...PART_LABELS, input: 'input, parts unknown', output: 'output' };
const about = estimated(usd);

export function costLine({ usd: all, usdPerRequest, unpricedCalls }: Cost): string | false {
  if (all === null) return unpricedCalls > 0 && `Cost unknown: ${plural(unpricedCalls, 'call')} unpriced`;
  const rest = unpricedCalls ? `: ${plural(unpricedCalls, 'call')} unpriced` : '';
  // The mean is over all requests, so unpriced calls make it too low as well.
  const least = unpricedCalls ? 'at least ' : '';
  return `Cost ${least}${about(all)} at list prices, ${least}${about(usdPerRequest)} a request${rest}`;
}

export function costSection({ cost }: Group): Section | null {
  if (cost.byModel.length === 0) return null;
  const row = (label: string, amount: number | null, calls = '', unpriced = ''): Cell[] => [
    label,
    about(amount),
    { text: '', bar: amount && cost.usd ? amount / cost.usd : 0 },
    calls,
    unpriced,
  ];
  const parts = (Object.keys(LABELS) as CostPart[]).filter((part) => cost.byPart[part]);
  return {
    title: 'Cost',
    covers: `an estimate at list prices, from reported counts; ${cost.prices}`,
    table: {
      head: ['', 'US dollars', '', 'calls', 'unpriced'],
      words: [0, 2],
      rows: [
        toned('strong', ['in all', about(cost.usd), '', '', '']),
        toned('strong', ['a request', about(cost.usdPerRequest), '', '', '']),
        ...cost.byModel
          .slice(0, MODELS_LISTED)
          .map(({ model, usd, calls, unpricedCalls }) =>
            row(`model ${clip(model ?? ABSENT, 40)}`, usd, count(calls), unpricedCalls ? count(unpricedCalls) : ''),
          ),
        ...parts.map((part) => row(`part: ${LABELS[part]}`, cost.byPart[part] ?? null)),
      ],
    },
    notes: only([
      cost.byModel.length > MODELS_LISTED && 'The other models are in the sums, and in --json.',
      cost.unpricedCalls &&
        `Not in the sums: ${plural(cost.unpricedCalls, 'call')} with no reported counts or no price. --prices adds a model.`,
    ]),
  };
}

export function cacheSection({ cache: { hitRate, calls, changedIn }, tokens }: Group): Section | null {
  const changed = (part: string, amount: number) =>
    amount && `The ${part} differed from the call before in ${count(amount)} of ${plural(tokens.calls, 'call')}.`;
  const lines = only([
    hitRate !== null &&
      `${percent(hitRate)} of input tokens were read from it, in the ${plural(calls, 'call')} that said.`,
    changed('tools', changedIn.tools),
    changed('system prompt', changedIn.system),
  ]);
  return lines.length ? { title: 'The prompt cache', lines } : null;
}
