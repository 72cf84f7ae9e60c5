import type { Comparison, Difference } from '../summarise/compare.ts';
import type { Group } from '../summarise/group.ts';
import { FREEZE_MS } from '../summarise/marks.ts';
import type { Overall } from '../summarise/regression.ts';
import { baselineOf, type Report } from '../summarise/report.ts';
import { adviceSection } from './advice-section.ts';
import { costLine } from './cost-sections.ts';
import { clip, count, duration, ms, percent, plural, signed } from './format.ts';
import { culpritLabel, GUESS_HINT, groupLabel, UNOBSERVED_HINT } from './labels.ts';
import { type Cell, only, type Section, type Tone } from './section.ts';
import { whereMeasured } from './time-sections.ts';

export const TOP_CHANGES = 3;
/** Smaller changes against the baseline are left to the tables. */
const NOTABLE_MS = 25;
const NOTABLE_HIT_RATE = 0.1;

const OVERALL: Record<Overall, [words: string, tone: Tone | undefined]> = {
  worse: ['Worse than', 'bad'],
  better: ['Better than', 'good'],
  no_clear_difference: ['No clear difference from', undefined],
  unknown: ['Too few like requests to judge against', 'faint'],
};

/** The group that most needs a look: one that got worse, or missed an objective, or is compared, or else the largest. */
export function leadingGroup({ groups }: Report): Group | undefined {
  const need = (group: Group) =>
    4 * Number(group.comparison?.overall === 'worse') +
    2 * Number(hasMissed(group)) +
    Number(group.comparison !== null);
  return groups.toSorted((a, b) => need(b) - need(a) || b.requests - a.requests)[0];
}

/** The wait, the verdict and the top changes. With the report's heading, they take 25 lines of a terminal at most. */
export function firstScreen(report: Report): Section[] {
  const group = leadingGroup(report);
  if (!group) return [];
  const baseline = baselineOf(group, report);
  const others = report.groups.length - (baseline ? 2 : 1);
  const summary: Section = {
    title: report.by === null ? clip(group.service) : `${clip(report.by, 30)} = ${groupLabel(group, report)}`,
    covers: only([
      plural(group.requests, 'request'),
      whereMeasured(group),
      others && `${plural(others, 'more group')} below`,
    ]).join('; '),
    wide: true,
    lines: only<Cell>([
      { text: waitLine(group), tone: 'strong' },
      besidesLine(group),
      failureLine(group),
      costLine(group.cost),
      ...(baseline && group.comparison ? verdictLines(group, group.comparison, baseline) : []),
      objectivesLine(report),
    ]),
  };
  if (!group.wait) return [summary];
  const changes = adviceSection(group.advice.slice(0, TOP_CHANGES));
  return [summary, group.advice.length ? changes : { title: changes.title, wide: true, lines: [noAdviceLine(group)] }];
}

function hasMissed({ objectives }: Group): boolean {
  return objectives.some(({ met }) => met === false);
}

function waitLine({ answerMs, guessedAnswerMs, visibleMs, unobserved }: Group): string {
  if (answerMs.count) {
    const isSooner = (visibleMs.p50 ?? Infinity) < (answerMs.p50 ?? 0) - NOTABLE_MS;
    return `First answer text: p50 ${ms(answerMs.p50)}, p95 ${ms(answerMs.p95)}${isSooner ? ` · first visible text: p50 ${ms(visibleMs.p50)}` : ''}`;
  }
  if (guessedAnswerMs.count) return `First answer text, by a guess: p50 ${ms(guessedAnswerMs.p50)}. ${GUESS_HINT}`;
  return unobserved ? `No answer was seen leaving. ${UNOBSERVED_HINT}` : 'No request gave answer text.';
}

function besidesLine({ statuses, frozen, stallMs, cache, guessed }: Group): string {
  return only([
    statuses.error ? plural(statuses.error, 'error') : 'No errors',
    statuses.completed_without_answer_text && `${count(statuses.completed_without_answer_text)} without text`,
    guessed && `${count(guessed)} guessed`,
    stallMs.count && `${frozen ? count(frozen) : 'none'} froze for ${duration(FREEZE_MS)} or more`,
    cache.hitRate !== null && `prompt cache hit rate ${percent(cache.hitRate)}`,
  ]).join(' · ');
}

function failureLine({ failures: [first], statuses }: Group): Cell | false {
  if (!first?.type && !first?.step) return false;
  const { type, step, requests } = first;
  const where = step ? ` in ${step.kind} ${clip(step.name, 30)}` : '';
  const which = requests === statuses.error ? 'Failed' : `The commonest error: ${count(requests)} failed`;
  return { text: `${which}${type ? ` with ${clip(type, 40)}` : ''}${where}`, tone: 'bad' };
}

/** To have no advice is not to be quick, so it still says where the time goes. */
function noAdviceLine({ blame: [largest] }: Group): string {
  return largest
    ? `No change to suggest. The largest part of the mean wait is ${culpritLabel(largest)}: ${ms(largest.meanMs)}.`
    : 'No change to suggest, but these spans do not say which steps were waited for. See where the wait went, below.';
}

function verdictLines(group: Group, comparison: Comparison, baseline: Group): (Cell | false)[] {
  const { overall, answerMs, errorRate, noTextRate, freezeRate, blame } = comparison;
  const [words, tone] = OVERALL[overall];
  const shift = (label: string, { difference, verdict }: Difference) =>
    difference !== null &&
    `${label} ${signed(ms)(difference)}${verdict === 'too_few' && overall !== 'unknown' ? ` (too few to judge ${label})` : ''}`;
  const rate = (label: string, { verdict, baseline, value }: Difference) =>
    (verdict === 'higher' || verdict === 'lower') && `${label} ${percent(baseline)} → ${percent(value)}`;
  const figures = only([
    shift('p50', answerMs.p50),
    shift('p95', answerMs.p95),
    rate('errors', errorRate),
    rate('no text', noTextRate),
  ]);
  const moved = overall === 'better' ? blame.at(-1) : blame[0];
  const [hitRate, hitRateBefore] = [group.cache.hitRate, baseline.cache.hitRate];
  const besides = only([
    rate('answers that froze', freezeRate),
    hitRate !== null &&
      hitRateBefore !== null &&
      Math.abs(hitRate - hitRateBefore) >= NOTABLE_HIT_RATE &&
      `cache hit rate ${percent(hitRateBefore)} → ${percent(hitRate)}`,
  ]);
  const share = (value: number | null) => (value === null ? 'none' : ms(value));
  return [
    { text: `${words} ${clip(baseline.key, 30)}${figures.length ? ': ' : ''}${figures.join(', ')}`, tone },
    moved !== undefined &&
      Math.abs(moved.differenceMs) >= NOTABLE_MS &&
      `Largest change: ${culpritLabel(moved)}, ${share(moved.baselineMs)} → ${share(moved.meanMs)} of the wait`,
    besides.length > 0 && `Also: ${besides.join(' · ')}`,
  ];
}

function objectivesLine({ groups }: Report): Cell | false {
  const judged = groups.flatMap(({ objectives }) => objectives).filter(({ met }) => met !== null);
  const missed = judged.filter(({ met }) => !met).length;
  if (judged.length === 0) return false;
  if (missed === 0) return { text: `Objectives: ${count(judged.length)} met`, tone: 'good' };
  return { text: `Objectives: ${count(missed)} of ${count(judged.length)} missed`, tone: 'bad' };
}
