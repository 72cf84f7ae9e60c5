import type { BlameChange } from '../summarise/blame.ts';
import type { Group } from '../summarise/group.ts';
import { count, estimated, ms, plural, SHOWN_MS, signed } from './format.ts';
import { culpritLabel } from './labels.ts';
import { type Cell, only, type Section } from './section.ts';

const LISTED = 15;

export function blameSection({ blame, blamed, answerMs }: Group): Section | null {
  const large = blame.filter(({ meanMs, slowMs }) => Math.max(meanMs, slowMs ?? 0) >= SHOWN_MS);
  if (large.length === 0) return null;
  const wholeMs = blame.reduce((sum, { meanMs }) => sum + meanMs, 0);
  const rows = large
    .slice(0, LISTED)
    .map((entry): Cell[] => [
      culpritLabel(entry),
      ms(entry.meanMs),
      { text: '', bar: entry.meanMs / wholeMs },
      ms(entry.typicalMs),
      ms(entry.slowMs),
      entry.savingMs < SHOWN_MS ? 'nothing' : estimated(ms)(entry.savingMs),
    ]);
  return {
    title: 'Who the user waited for',
    wide: true,
    covers: `each step's own time on the critical path; ${plural(blamed, 'request')}`,
    table: { head: ['', 'mean', '', 'typical', 'slow', 'saving if instant'], words: [0, 2], rows },
    notes: only([
      large.length > LISTED && `${count(large.length - LISTED)} smaller ones are in --json.`,
      blamed < answerMs.count &&
        `Left out, as their spans are incomplete or of 0.1.0: ${plural(answerMs.count - blamed, 'request')}.`,
    ]),
  };
}

export function blameChangeSection(title: string, changes: readonly BlameChange[]): Section | null {
  const rows = changes
    .filter(({ differenceMs }) => Math.abs(differenceMs) >= SHOWN_MS)
    .sort((a, b) => Math.abs(b.differenceMs) - Math.abs(a.differenceMs))
    .slice(0, LISTED)
    .map((change) => [culpritLabel(change), ms(change.baselineMs), ms(change.meanMs), signed(ms)(change.differenceMs)]);
  if (rows.length === 0) return null;
  return {
    title: `${title}, by name`,
    covers: 'mean time on the critical path',
    table: { head: ['', 'baseline', 'this', 'difference'], words: [0], rows },
  };
}
