import type { Comparison, Difference, Verdict } from '../summarise/compare.ts';
import type { Group } from '../summarise/group.ts';
import type { ObjectiveResult } from '../summarise/objective.ts';
import { baselineOf, type Report } from '../summarise/report.ts';
import { largestFirst } from '../summarise/wait.ts';
import { blameChangeSection } from './blame-sections.ts';
import { ABSENT, clip, count, type Format, ms, percent, plural, points, signed } from './format.ts';
import { groupLabel, MARK_LABELS } from './labels.ts';
import { type Cell, only, type Section } from './section.ts';

/** What sets groups against each other, or against an objective. */
export function verdictSections(report: Report): Section[] {
  return only([
    report.groups.length > 1 && overviewSection(report),
    objectivesSection(report),
    ...report.groups.flatMap((group) => (group.comparison ? comparisonSections(group, group.comparison, report) : [])),
  ]);
}

function overviewSection(report: Report): Section {
  const row = (group: Group): Cell[] => [
    groupLabel(group, report),
    count(group.requests),
    count(group.statuses.error),
    count(group.statuses.completed_without_answer_text),
    ms(group.chunkMs.p50),
    { text: ms(group.answerMs.p50), tone: 'strong' },
    { text: ms(group.answerMs.p95), tone: 'strong' },
    largestFirst(group.wait?.typical.phasesMs ?? {})[0]?.[0] ?? ABSENT,
  ];
  return {
    title: 'Side by side',
    covers: "the server's clock; requests that have the mark",
    table: {
      head: [
        clip(report.by ?? 'service'),
        ...['requests', 'errors', 'no text', 'chunk p50', 'answer p50', 'answer p95', 'largest phase'],
      ],
      words: [0, 7],
      rows: report.groups.map(row),
    },
  };
}

const VERDICTS: Record<Verdict, Cell> = {
  lower: { text: 'better', tone: 'good' },
  higher: { text: 'worse', tone: 'bad' },
  no_clear_difference: 'no clear difference',
  too_few: { text: 'too few requests to tell', tone: 'faint' },
};

function differenceRow(label: string, figures: Difference, format: Format, formatChange: Format): Cell[] | false {
  const { baseline, value, difference, low, high, verdict } = figures;
  if (baseline === null && value === null) return false;
  const change = signed(formatChange);
  const interval = low === null ? ABSENT : `${change(low)} to ${change(high)}`;
  return [label, format(baseline), format(value), change(difference), interval, VERDICTS[verdict]];
}

function comparisonSections(group: Group, comparison: Comparison, report: Report): Section[] {
  const figures = comparisonSection(group, comparison, report);
  return only([figures, blameChangeSection(figures.title, comparison.blame)]);
}

function comparisonSection(group: Group, comparison: Comparison, report: Report): Section {
  const timeRows = (label: string, { p50, p95 }: Comparison['answerMs']) => [
    differenceRow(`${label} p50`, p50, ms, ms),
    differenceRow(`${label} p95`, p95, ms, ms),
  ];
  const baseline = baselineOf(group, report);
  return {
    title: `${groupLabel(group, report)} against ${clip(report.baseline ?? '')}`,
    covers: `${plural(group.requests, 'request')} against ${count(baseline?.requests)}`,
    table: {
      head: ['', 'baseline', 'this', 'difference', '95% interval', ''],
      words: [0, 5],
      rows: only([
        ...timeRows(MARK_LABELS.answerMs, comparison.answerMs),
        ...timeRows(MARK_LABELS.visibleMs, comparison.visibleMs),
        ...timeRows(MARK_LABELS.stallMs, comparison.stallMs),
        ...timeRows(MARK_LABELS.usefulMs, comparison.usefulMs),
        ...timeRows('text in the page', comparison.pageReceivedMs),
        ...timeRows(MARK_LABELS.totalMs, comparison.totalMs),
        differenceRow('errors', comparison.errorRate, percent, points),
        differenceRow('no answer text', comparison.noTextRate, percent, points),
        differenceRow('froze', comparison.freezeRate, percent, points),
        differenceRow('never useful', comparison.neverUsefulRate, percent, points),
      ]),
    },
  };
}

function objectivesSection(report: Report): Section | false {
  const rows = report.groups.flatMap((group) =>
    group.objectives.map((result) => objectiveRow(groupLabel(group, report), result)),
  );
  return (
    rows.length > 0 && {
      title: 'Objectives',
      covers: 'an error is a miss, and so is waiting past the limit for nothing',
      table: { head: ['', '', 'objective', 'in time', 'judged', 'left out', 'misses'], words: [0, 1, 2, 6], rows },
    }
  );
}

function objectiveRow(label: string, result: ObjectiveResult): Cell[] {
  const { met, judged, inTime, late, errors, waitedInVain, neverUseful, leftOut } = result;
  const misses = only([
    late && `${count(late)} ${result.mark === 'speed' ? 'slow' : 'late'}`,
    errors && plural(errors, 'error'),
    waitedInVain && `${count(waitedInVain)} waited in vain`,
    neverUseful && `${count(neverUseful)} never useful`,
  ]);
  return [
    met === null ? { text: 'no data', tone: 'faint' } : { text: met ? 'met' : 'MISSED', tone: met ? 'good' : 'bad' },
    label,
    result.mark === 'speed'
      ? `${result.percent}% at ${result.minPerSecond} output tokens a second`
      : `${result.percent}% ${MARK_LABELS[`${result.mark}Ms`]} within ${result.limitMs} ms`,
    // Rounded down, so that a near miss does not read as the target.
    judged ? `${Math.floor((inTime * 10_000) / judged) / 100}%` : ABSENT,
    count(judged),
    count(leftOut),
    misses.join(', ') || ABSENT,
  ];
}
