/** Stands for a figure that was not measured. */
export const ABSENT = '—';

const CENTS = { minimumFractionDigits: 2, maximumFractionDigits: 2 };

type Figure = number | null | undefined;
export type Format = (value: Figure) => string;

const orAbsent =
  (format: (value: number) => string): Format =>
  (value) =>
    value === null || value === undefined ? ABSENT : format(value);

/** Keeps two digits of a small value, which must not read as 0. */
function decimal(value: number, fractionDigits: number): string {
  const digits = Math.abs(value) < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: fractionDigits };
  return (value || 0).toLocaleString('en-US', digits).replace('-', '−');
}

export const count = orAbsent((value) => decimal(value, 0));
export const ms = orAbsent((value) =>
  value > 0 && value < 0.001 ? '<0.001 ms' : `${decimal(value, Math.abs(value) < 10 ? 1 : 0)} ms`,
);
/** For a sentence, where seconds read better than four digits. */
export const duration = orAbsent((value) => (value < 1000 ? ms(value) : `${decimal(value / 1000, 1)} s`));
export const usd = orAbsent((value) => `$${value < 1 ? decimal(value, 2) : value.toLocaleString('en-US', CENTS)}`);
export const perSecond = orAbsent((value) => `${decimal(value, value < 10 ? 1 : 0)}/s`);
export const percent = orAbsent((share) => (share > 0 && share < 1e-4 ? '<0.01%' : `${decimal(share * 100, 1)}%`));
export const points = orAbsent((share) => `${decimal(share * 100, 1)} pt`);
export const times = orAbsent((ratio) => `${decimal(ratio, 2)}×`);
export const ratioToOne = orAbsent((ratio) => `${decimal(ratio, 1)} : 1`);

/** A table has no row for less than this, which rounds to nothing. */
export const SHOWN_MS = 0.5;

export function signed(format: Format): Format {
  return orAbsent((value) => `${value > 0 ? '+' : ''}${format(value)}`);
}

export function estimated(format: Format, isEstimate = true): Format {
  return orAbsent((value) => `${isEstimate ? '~' : ''}${format(value)}`);
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function utc(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 19)}`;
}

/** Cuts users' text, so that one long value cannot push a table off the screen. */
export function clip(text: string, length = 60): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}
