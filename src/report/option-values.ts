import { InputError } from './input-error.ts';
import { LIMITS } from './limits.ts';
import type { Objective } from './summarise/objective.ts';

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

function parseDuration(text: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w)$/.exec(text.trim()) ?? [];
  // Rounded to microseconds, or 1.1s would be 1100.0000000000002.
  return unit ? Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS] * 1000) / 1000 : undefined;
}

/** A time needs its zone, because the reader's and the server's often differ. */
export function parseTime(option: string, text: string, nowMs: number): number {
  const agoMs = parseDuration(text);
  if (agoMs !== undefined) return Math.max(0, Math.floor(nowMs - agoMs));
  const timeMs = /^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : Number.NaN;
  if (!Number.isNaN(timeMs)) return timeMs;
  throw new InputError(
    `${option} "${text}": give a duration such as 30m, 1h or 2d, or a time with its zone such as 2027-01-31T09:00Z.`,
  );
}

export function parseObjective(text: string): Objective {
  const [, mark = 'answer', share, limit = ''] =
    /^(?:(answer|visible|useful|total|stall|speed):)?(\d+(?:\.\d{1,4})?)%:(.+)$/.exec(text.trim()) ?? [];
  const [percent, limitMs] = [Number(share), parseDuration(limit)];
  const minPerSecond = Number(/^(\d+(?:\.\d+)?)\/s$/.exec(limit)?.[1]);
  if (percent > 0 && percent <= 100) {
    if (mark === 'speed' && minPerSecond) return { mark, percent, limitMs: null, minPerSecond };
    if (mark !== 'speed' && limitMs) return { mark: mark as Objective['mark'], percent, limitMs };
  }
  throw new InputError(
    `--slo "${text}": write it as 95%:800ms, with visible:, useful:, total: or stall: in front for those times, or as speed:90%:20/s.`,
  );
}

export function parsePageSize(text: string): number {
  const size = Number(text);
  // With 1, every reply that holds a trace would look full.
  if (Number.isInteger(size) && size >= 2 && size <= LIMITS.pageSize) return size;
  throw new InputError(`--page-size "${text}": give a whole number from 2 to ${LIMITS.pageSize}.`);
}

/** The messages leave the address out, since it may hold a password. */
export function parseBaseUrl(option: string, text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new InputError(`${option} needs an address that starts with http:// or https://.`);
  }
  if (url.username || url.password) {
    throw new InputError(`${option} holds a password, which would end up in links. Use --header "Authorization: ...".`);
  }
  // People paste the address bar, or the address of the API.
  return url.origin + url.pathname.replace(/\/+$/, '').replace(/\/(search|api\/v3|trace\/[\da-f]+)$/, '');
}

export function parseHeaders(lines: readonly string[], authorization: string | undefined): Headers {
  const headers = new Headers();
  for (const line of authorization ? [`Authorization: ${authorization}`, ...lines] : lines) {
    const [, name, value] = /^([\w-]+):([\t -~]*)$/.exec(line.trim()) ?? [];
    if (!name || !value) throw new InputError('A header must be "Name: value", in ASCII and on one line.');
    headers.set(name, value);
  }
  return headers;
}
