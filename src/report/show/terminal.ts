import { styleText } from 'node:util';
import stringWidth from 'string-width';
import { type Cell, type Section, styled, type Table, type Tone } from './section.ts';

export interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
}

const STYLES = { strong: 'bold', faint: 'dim', good: 'green', bad: 'red', bar: 'cyan' } as const;
const BAR_WIDTH = 12;
const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

type Paint = (text: string, tone: Tone | 'bar' | undefined) => string;

/** Spells out the characters that would move the cursor, recolour the terminal or reorder a line. */
export function inert(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function renderTerminal(sections: readonly Section[], colour: boolean): string {
  const paint: Paint = (text, tone) =>
    colour && tone && text ? styleText(STYLES[tone], text, { validateStream: false }) : text;
  return `${sections.map((section) => linesOf(section, paint).join('\n')).join('\n\n')}\n`;
}

function linesOf({ title, major, covers, lines = [], table, notes = [] }: Section, paint: Paint): string[] {
  const heading = paint(inert(major ? `━━ ${title} ━━` : title), 'strong');
  const body = [
    ...lines.map((line) => paint(textOf(line), styled(line).tone)),
    ...(table ? tableLines(table, paint) : []),
    ...notes.map((note) => paint(inert(note), 'faint')),
  ];
  return [covers ? `${heading}  ${paint(inert(`(${covers})`), 'faint')}` : heading, ...body.map((line) => `  ${line}`)];
}

function tableLines({ head, rows, words }: Table, paint: Paint): string[] {
  const all = [head.map((text): Cell => ({ text, tone: 'faint' })), ...rows];
  const widths = head.map((_, column) => Math.max(...all.map((row) => stringWidth(textOf(row[column] ?? '')))));
  return all.map((row) => {
    const cells = row.map((cell, column) => {
      const { tone, bar } = styled(cell);
      const text = textOf(cell);
      const padding = ' '.repeat((widths[column] ?? 0) - stringWidth(text));
      const painted = paint(text, bar === undefined ? tone : 'bar');
      return words.includes(column) ? painted + padding : padding + painted;
    });
    return cells.join('  ').trimEnd();
  });
}

function textOf(cell: Cell): string {
  const { text, href, bar } = styled(cell);
  if (bar === undefined) return inert(href ?? text);
  const eighths = Math.round(Math.min(Math.max(bar, 0), 1) * BAR_WIDTH * 8);
  return '█'.repeat(eighths >> 3) + EIGHTHS[eighths % 8];
}
