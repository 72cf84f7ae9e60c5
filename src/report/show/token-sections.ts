import type { TokenPart } from '../../attributes.ts';
import type { Group } from '../summarise/group.ts';
import type { Change } from '../summarise/growth.ts';
import type { Usage } from '../summarise/tokens.ts';
import { ABSENT, count, estimated, type Format, percent, plural, ratioToOne, signed, times } from './format.ts';
import { PART_LABELS } from './labels.ts';
import { type Cell, only, type Section, toned } from './section.ts';

export const PARTS = Object.keys(PART_LABELS) as TokenPart[];

export function promptSection({ tokens }: Group): Section | null {
  if (tokens.calls === 0) return null;
  const { calls, estimated: parts, reported } = tokens.prompt;
  const whole = PARTS.reduce((total, part) => total + (parts[part] ?? 0), 0);
  const estimate = (label: string, mean: number | null, format: Format = count, bar = 0): Cell[] | false =>
    Math.abs(mean ?? 0) >= 0.5 && [label, estimated(format)(mean), { text: '', bar }, 'estimate'];
  const fact = (label: string, mean: number | null) => [label, count(mean), '', mean === null ? '' : 'reported'];
  const covered = calls < tokens.calls ? `${count(calls)} of ` : '';
  return {
    title: 'What filled the prompt',
    wide: true,
    covers: `mean tokens per model call; ${covered}${plural(tokens.calls, 'call')}; ~ marks an estimate`,
    table: {
      head: ['', 'tokens', '', 'source'],
      words: [0, 2, 3],
      rows: only<Cell[]>([
        ...PARTS.map((part) => estimate(PART_LABELS[part], parts[part], count, (parts[part] ?? 0) / whole)),
        estimate('reported input minus the parts', parts.unattributed, signed(count)),
        toned('strong', fact('input', reported.input)),
        reported.cacheRead !== null && fact('  read from cache', reported.cacheRead),
        reported.cacheCreation && fact('  written to cache', reported.cacheCreation),
        toned('strong', fact('output', reported.output)),
        reported.reasoning && fact('  reasoning', reported.reasoning),
        estimate('tool schemas before filtering', parts.toolsUnfiltered),
      ]),
    },
    notes: only([covered && 'So that the rows add up, calls that lack the parts or a reported input are left out.']),
  };
}

function usageRow(label: string, usage: Usage): string[] {
  const { input, inputEstimated, output, inputOutputRatio, outputShare } = usage;
  return [
    label,
    estimated(count, Boolean(inputEstimated))(input),
    inputEstimated ? estimated(count)(inputEstimated) : ABSENT,
    count(output),
    ratioToOne(inputOutputRatio),
    percent(outputShare),
  ];
}

export function usageSection({ requests, usage: { language, image, both } }: Group): Section | null {
  const { requestsWithInput, requestsWithOutput } = both ?? language;
  if (language.input === null && language.output === null && !image) return null;
  return {
    title: 'Input and output',
    covers: 'tokens in all; the ratio and share cover calls that reported both',
    table: {
      head: ['', 'input', 'of it estimated', 'output', 'input : output', 'output share'],
      words: [0],
      rows: only([usageRow('language', language), image && usageRow('image', image), both && usageRow('both', both)]),
    },
    notes: only([
      Math.min(requestsWithInput, requestsWithOutput) < requests &&
        `Of ${plural(requests, 'request')}, input is known for ${count(requestsWithInput)} and output for ${count(requestsWithOutput)}.`,
      image?.imageTokens && `Image tokens, as reported: ${count(image.imageTokens)}.`,
    ]),
  };
}

export function growthSection({ growth }: Group): Section | null {
  const row = (label: string, { ratio, tokens }: Change, source: string) => {
    const asRatio = estimated(times, source === 'estimate');
    const asTokens = estimated(signed(count), source === 'estimate');
    const figures = [asRatio(ratio.p50), asTokens(tokens.p50), asRatio(ratio.p95), asTokens(tokens.p95)];
    return ratio.count && [label, count(ratio.count), ...figures, source];
  };
  const rows = only([
    row('in a request', growth.request.reported, 'reported'),
    row('in a request', growth.request.estimated, 'estimate'),
    row('in a conversation', growth.conversation.reported, 'reported'),
    row('in a conversation', growth.conversation.estimated, 'estimate'),
  ]);
  if (rows.length === 0) return null;
  return {
    title: 'Context growth',
    covers: 'the last prompt against the first, where there are several',
    table: { head: ['', 'count', 'p50', 'p50 tokens', 'p95', 'p95 tokens', 'source'], words: [0, 6], rows },
  };
}
