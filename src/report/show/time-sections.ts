import { describeBasis } from '../summarise/basis.ts';
import type { Group } from '../summarise/group.ts';
import type { Percentiles } from '../summarise/percentiles.ts';
import { type Cohort, PHASES } from '../summarise/wait.ts';
import { ABSENT, clip, count, type Format, ms, percent, perSecond, plural, SHOWN_MS } from './format.ts';
import { GUESS_HINT, MARK_LABELS, PAGE_LABELS, PHASE_MEANINGS, UNOBSERVED_HINT } from './labels.ts';
import { type Cell, only, type Section, toned } from './section.ts';

const PERCENTILE_HEAD = ['', 'requests', 'p50', 'p90', 'p95', 'p99'];

function percentileRow(label: string, { count: size, p50, p90, p95, p99 }: Percentiles, format: Format = ms) {
  return [label, size ? count(size) : ABSENT, ...[p50, p90, p95, p99].map((value) => format(value))];
}

export function outcomesOf({ requests, statuses }: Group): string {
  const outcomes = Object.entries(statuses).filter(([, amount]) => amount);
  const parts = outcomes.map(([status, amount]) => `${count(amount)} ${status.replaceAll('_', ' ')}`);
  return `${plural(requests, 'request')}: ${parts.join(', ')}`;
}

export function whereMeasured({ measured }: Group): string {
  const share = (requests: number) => (measured.length > 1 ? ` (${count(requests)})` : '');
  return `measured ${measured.map((basis) => clip(describeBasis(basis)) + share(basis.requests)).join(' and ')}`;
}

export function marksSection(group: Group): Section {
  const row = (mark: keyof typeof MARK_LABELS) => percentileRow(MARK_LABELS[mark], group[mark]);
  const { useful, guessed, unobserved, frameworkShare, outputTokensPerSecond: speed } = group;
  return {
    title: 'Time to text',
    covers: `${whereMeasured(group)}; requests that have the mark`,
    table: {
      head: PERCENTILE_HEAD,
      words: [0],
      rows: only<Cell[]>([
        row('chunkMs'),
        group.visibleMs.count && row('visibleMs'),
        toned('strong', row('answerMs')),
        group.guessedAnswerMs.count && row('guessedAnswerMs'),
        row('usefulMs'),
        group.stallMs.count && row('stallMs'),
        speed.count && percentileRow('output tokens', speed, perSecond),
        percentileRow('total, if completed', group.totalMs),
        percentileRow('framework share of total', frameworkShare, percent),
      ]),
    },
    notes: only([
      useful.never && `Never useful: ${count(useful.never)} of ${count(useful.checked)} completed with an isUseful.`,
      guessed && `The answer call is a guess in ${plural(guessed, 'request')}, counted apart. ${GUESS_HINT}`,
      unobserved && `The answer was not seen leaving in ${plural(unobserved, 'request')}. ${UNOBSERVED_HINT}`,
    ]),
  };
}

export function routesSection({ routes }: Group): Section | null {
  if (routes.length === 0) return null;
  return {
    title: 'By route',
    covers: 'first answer text; for a whole report on each, use --by route',
    table: {
      head: [...PERCENTILE_HEAD, 'errors'],
      words: [0],
      rows: routes.map(({ route, answerMs, errors }) => [
        ...percentileRow(clip(route ?? '(none)'), answerMs),
        count(errors),
      ]),
    },
  };
}

export function pageSection({ page }: Group): Section | null {
  if (!page) return null;
  const marks = Object.keys(PAGE_LABELS) as (keyof typeof PAGE_LABELS)[];
  return {
    title: 'In the page',
    covers: `from submit, on the page's clock; ${plural(page.requests, 'request')}`,
    table: {
      head: PERCENTILE_HEAD,
      words: [0],
      rows: marks.map((mark) => percentileRow(PAGE_LABELS[mark], page[mark])),
    },
    notes: only([
      "Outside the server is the page's wait minus the server's, request by request: network, proxies, gateways.",
      page.hidden && `The paint is left out for ${plural(page.hidden, 'hidden tab')}.`,
    ]),
  };
}

/** A phase's time, and its share of the wait as a figure and a bar. */
export function phaseCells(phaseMs: number | undefined, answerMs: number | null | undefined): Cell[] {
  const share = phaseMs !== undefined && answerMs ? phaseMs / answerMs : undefined;
  return [ms(phaseMs), share === undefined ? '' : percent(share), { text: '', bar: share ?? 0 }];
}

export function waitSection({ wait }: Group): Section | null {
  if (!wait) return null;
  const { typical, slow } = wait;
  const rows = PHASES.filter((phase) => [typical, slow].some(({ phasesMs }) => (phasesMs[phase] ?? 0) >= SHOWN_MS)).map(
    (phase): Cell[] => {
      const cells = (cohort: Cohort) => phaseCells(cohort.phasesMs[phase], cohort.answerMs);
      return [phase, ...cells(typical), ...cells(slow), { text: PHASE_MEANINGS[phase], tone: 'faint' }];
    },
  );
  const total = toned('strong', ['whole wait', ms(typical.answerMs), '', '', ms(slow.answerMs), '', '', '']);
  return {
    title: 'Where the wait went',
    wide: true,
    covers: `means; typical: the middle ${count(typical.requests)}, slow: the slowest ${count(slow.requests)}`,
    table: { head: ['', 'typical', '', '', 'slow', '', '', ''], words: [0, 3, 6, 7], rows: [...rows, total] },
  };
}

export function slowestSection({ slowest }: Group): Section | null {
  if (slowest.length === 0) return null;
  return {
    title: 'Slowest to first answer text',
    wide: true,
    covers: 'look into one with: first-text explain TRACE',
    table: {
      head: ['answer', 'total', 'largest phase', 'name', 'trace'],
      words: [2, 3, 4],
      rows: slowest.map(({ answerMs, totalMs, status, largestPhase, name, traceId, link }) => [
        answerMs === null ? { text: 'no text', tone: 'bad' } : ms(answerMs),
        ms(totalMs),
        largestPhase ?? (answerMs === null ? `(${status.replaceAll('_', ' ')})` : ABSENT),
        clip(name, 40),
        { text: traceId, href: link ?? undefined },
      ]),
    },
  };
}
