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

function savingOf({ savingMs, atMostMs, whereSeenMs, requests, ofRequests }: Advice): string {
  // The mean over all hides how much it is for those who meet it.
  const there = (sign: string) => (requests < ofRequests ? `, and ${sign}${ms(whereSeenMs)} where it is seen` : '');
  if (savingMs !== null)
    return (whereSeenMs ?? 0) < NOISE_MS ? 'Saves no time to speak of' : `Saves ~${ms(savingMs)}${there('~')}`;
  return atMostMs === null
    ? 'No saving on the first text is known'
    : `Saves at most ${ms(atMostMs)} (a bound)${there('at most ')}`;
}

function howOften({ requests, ofRequests }: Advice): string | false {
  return ofRequests > 1 && `seen in ${count(requests)} of ${plural(ofRequests, 'request')}`;
}
