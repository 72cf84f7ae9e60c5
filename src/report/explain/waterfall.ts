import { ANSWER, ATTEMPTS, CLIENT, ERROR_TYPE, IO_KIND, MARK, STATUS } from '../../attributes.ts';
import { LIMITS } from '../limits.ts';
import { clip, count, ms, plural } from '../show/format.ts';
import { type Cell, only, type Section } from '../show/section.ts';
import { isRequest, numberOf, type Span, textOf } from '../span.ts';
import { waitedBySpan } from './critical-path.ts';
import { layOut, type Placed } from './layout.ts';

const WIDTH = 40;
const MAX_INDENT = 12;

export function waterfallSection(spans: readonly Span[]): Section {
  const all = layOut(spans);
  const drawn = all.slice(0, LIMITS.waterfallRows);
  const endMs = Math.max(...drawn.map(({ span, drawnAtMs }) => drawnAtMs + span.durationUs / 1000));
  const answerIds = new Set(spans.map((span) => textOf(span, ANSWER.spanId)));
  const waited = waitedBySpan(spans);
  const pathCells = ({ span }: Placed): Cell[] => {
    const waitedMs = waited.get(span.spanId);
    return waited.size === 0 ? [] : [waitedMs === undefined ? '' : { text: `${ms(waitedMs)} *`, tone: 'strong' }];
  };
  const row = (placed: Placed): Cell[] => [
    ms(placed.offsetMs),
    ms(placed.span.durationUs / 1000),
    ...pathCells(placed),
    barOf(placed, endMs),
    labelOf(placed, answerIds.has(placed.span.spanId)),
  ];
  const figures = only(['start', 'lasts', waited.size > 0 && 'waited']);
  return {
    title: 'Waterfall',
    covers: '░ before its first text, █ after it, ▒ has no text mark',
    table: { head: [...figures, '', ''], words: [figures.length, figures.length + 1], rows: drawn.map(row) },
    notes: only([
      waited.size > 0 &&
        '* is on the critical path: the user waited this long for the span itself, and not one inside it.',
      drawn.some(({ entersProcess, depth }) => entersProcess && depth) &&
        "Each [process] counts from its own start, and is drawn from its caller's: their clocks are not compared.",
      all.length > drawn.length &&
        `Not drawn, past the limit of ${count(drawn.length)} rows: ${plural(all.length - drawn.length, 'span')}.`,
    ]),
  };
}

function barOf({ span, drawnAtMs }: Placed, endMs: number): string {
  const column = (atMs: number) => Math.min(Math.max(Math.round((WIDTH * (drawnAtMs + atMs)) / endMs) || 0, 0), WIDTH);
  const start = Math.min(column(0), WIDTH - 1);
  const length = Math.max(column(span.durationUs / 1000) - start, 1);
  const textMs = numberOf(span, MARK.answer.attribute) ?? numberOf(span, CLIENT.received);
  if (textMs === undefined) return ' '.repeat(start) + '▒'.repeat(length);
  const waiting = Math.min(Math.max(column(textMs) - start, 0), length - 1);
  return ' '.repeat(start) + '░'.repeat(waiting).padEnd(length, '█');
}

function labelOf({ span, depth, entersProcess }: Placed, isAnswer: boolean): Cell {
  const status = textOf(span, STATUS);
  const kind = textOf(span, IO_KIND);
  const errorType = textOf(span, ERROR_TYPE);
  const attempts = numberOf(span, ATTEMPTS) ?? 1;
  const remarks = only([
    kind !== span.name && kind,
    isAnswer && 'the answer',
    attempts > 1 && plural(attempts, 'attempt'),
    status !== 'completed' && status?.replaceAll('_', ' '),
    errorType,
  ]);
  const name = `${entersProcess ? `[${clip(span.service, 30)}] ` : ''}${clip(span.name)}`;
  const text =
    '  '.repeat(Math.min(depth, MAX_INDENT)) + name + (remarks.length ? ` (${clip(remarks.join(', '))})` : '');
  if (errorType || status === 'error') return { text, tone: 'bad' };
  return { text, tone: isRequest(span) || isAnswer ? 'strong' : undefined };
}
