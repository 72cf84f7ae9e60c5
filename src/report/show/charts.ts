import type { TokenSource } from '../../attributes.ts';
import type { Group } from '../summarise/group.ts';
import type { Report } from '../summarise/report.ts';
import { PHASES } from '../summarise/wait.ts';
import { clip } from './format.ts';
import { groupLabel, MARK_LABELS, PART_LABELS } from './labels.ts';
import { PARTS } from './token-sections.ts';

export interface Series {
  label: string;
  /** An index into the page's palette. */
  colour: number;
  data: (number | null)[] | { x: number; y: number | null }[];
  dashed?: boolean;
  stack?: string;
}

/** Plain data, from which the page's script makes a Chart.js chart. */
export interface ChartData {
  kind: 'distribution' | 'bars' | 'turns';
  title: string;
  covers: string;
  unit: string;
  labels?: string[];
  series: Series[];
}

/** More lines than this cannot be told apart. */
export const GROUPS_CHARTED = 12;
const GREY = 12;

interface Named {
  label: string;
  group: Group;
}

export function chartsOf(report: Report): ChartData[] {
  const largest = report.groups.toSorted((a, b) => b.requests - a.requests).slice(0, GROUPS_CHARTED);
  const groups = report.groups
    .filter((group) => largest.includes(group))
    .map((group) => ({ group, label: clip(groupLabel(group, report), 32) }));
  return [distribution(groups), stackedWait(groups), tokensByPart(groups), growth(groups)]
    .map((chart) => ({ ...chart, series: chart.series.filter(({ data }) => data.some((point) => point !== null)) }))
    .filter((chart) => chart.series.length);
}

function barLabel(groups: readonly Named[], label: string, kind: string): string {
  return groups.length === 1 ? kind : `${label}, ${kind}`;
}

function distribution(groups: readonly Named[]): ChartData {
  const line = (label: string, colour: number, curve: [number, number][]): Series => {
    const fromZero = curve[0] ? [{ x: curve[0][0], y: 0 }] : [];
    return { label, colour, data: [...fromZero, ...curve.map(([x, y]) => ({ x, y }))] };
  };
  const sole = groups.length === 1 ? groups[0]?.group : undefined;
  const marks = ['answerMs', 'chunkMs', 'usefulMs', 'totalMs'] as const;
  return {
    kind: 'distribution',
    title: sole ? 'How long users waited' : 'Time to first answer text',
    covers: 'share of the requests with the mark that had reached it',
    unit: 'ms',
    series: sole
      ? marks.map((mark, index) => line(MARK_LABELS[mark], index, sole.curves[mark]))
      : groups.map(({ label, group }, index) => line(label, index, group.curves.answerMs)),
  };
}

/** The phases that most requests have get the palette's clearest colours. */
const PHASE_COLOURS = [2, 1, 3, 9, 5, 0, 6, 6, 4, 7, 10, 8, 11, GREY];

function stackedWait(groups: readonly Named[]): ChartData {
  const bars = groups.flatMap(({ label, group: { wait } }) => {
    // A lone request is both typical and slow.
    if (wait?.typical.answerMs === wait?.slow.answerMs) return wait ? [{ label, cohort: wait.typical }] : [];
    return (['typical', 'slow'] as const).map((kind) => ({
      label: barLabel(groups, label, kind),
      cohort: wait?.[kind],
    }));
  });
  return {
    kind: 'bars',
    title: 'Where the wait went',
    covers: 'means of the middle half (typical) and the slowest tenth (slow)',
    unit: 'ms',
    labels: bars.map((bar) => bar.label),
    series: PHASES.map((phase, index) => ({
      label: phase,
      colour: PHASE_COLOURS[index] ?? GREY,
      data: bars.map(({ cohort }) => cohort?.phasesMs[phase] ?? null),
    })),
  };
}

function tokensByPart(groups: readonly Named[]): ChartData {
  const called = groups.filter(({ group }) => group.tokens.calls);
  const parts = PARTS.map((part, colour) => ({
    label: `~ ${PART_LABELS[part]}`,
    colour,
    stack: 'estimated',
    data: called.map(({ group }) => group.tokens.prompt.estimated[part]),
  }));
  const reported = called.map(({ group }) => group.tokens.prompt.reported.input);
  return {
    kind: 'bars',
    title: 'What filled the prompt',
    covers: 'mean per model call; the parts are estimates (~)',
    unit: 'tokens',
    labels: called.map(({ label }) => label),
    series: [...parts, { label: 'reported input', colour: GREY, stack: 'reported', data: reported }],
  };
}

/** Follows conversations where there are any, and otherwise the calls within a request. */
function growth(groups: readonly Named[]): ChartData {
  const sources: TokenSource[] = ['reported', 'estimated'];
  const byTurn = groups.flatMap(({ label, group }, colour) =>
    sources.map((source) => ({
      label: source === 'estimated' ? `~ ${label} (estimate)` : label,
      colour,
      dashed: source === 'estimated',
      data: group.growth.conversation[source].turns.map(({ tokens }, turn) => ({ x: turn + 1, y: tokens })),
    })),
  );
  const chart = { title: 'Context growth', unit: 'tokens' };
  if (byTurn.some(({ data }) => data.length)) {
    return { ...chart, kind: 'turns', covers: 'median prompt at each turn of a conversation', series: byTurn };
  }
  const grown = groups.filter(({ group }) => sources.some((source) => group.growth.request[source].tokens.count));
  const ranks = ['p50', 'p95'] as const;
  return {
    ...chart,
    kind: 'bars',
    covers: "a request's last prompt minus its first",
    labels: grown.flatMap(({ label }) => ranks.map((rank) => barLabel(groups, label, rank))),
    series: sources.map((source, colour) => ({
      label: source === 'estimated' ? '~ estimate' : source,
      colour,
      stack: source,
      data: grown.flatMap(({ group }) => ranks.map((rank) => group.growth.request[source].tokens[rank])),
    })),
  };
}
