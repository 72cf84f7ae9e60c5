import type { Advice } from '../advice/advise.ts';
import { count, ms, plural } from './format.ts';
import type { Cell, Section } from './section.ts';

/** A broken cache is worth mending for its cost, even where the provider is as quick without it. */
const NOISE_MS = 25;

/** Three lines for each piece: what was seen, how often and what it would save, and the change to make. */
export function adviceSection(advice: readonly Advice[], title = 'What to change'): Section {
  const lines = advice.flatMap((piece, index): Cell[] => [
    { text: `${index + 1}. ${piece.seen}.`, tone: 'strong' },
    `   ${[savingOf(piece), howOften(piece)].filter(Boolean).join(' · ')}`,
    { text: `   ${piece.change}`, tone: 'faint' },
  ]);
  return {
    title,
    wide: true,
    covers: 'savings are predictions of the mean wait, with parallel work allowed for',
    lines,
  };
}

function savingOf({ savingMs, atMostMs }: Advice): string {
  if (savingMs !== null) return savingMs < NOISE_MS ? 'Saves no time to speak of' : `Saves ~${ms(savingMs)}`;
  return atMostMs === null ? 'No saving on the first text is known' : `Saves at most ${ms(atMostMs)} (a bound)`;
}

function howOften({ requests, ofRequests }: Advice): string | false {
  return ofRequests > 1 && `seen in ${count(requests)} of ${plural(ofRequests, 'request')}`;
}
