/** Enough of a string to tell whose text it is. */
const MAX_KEPT = 1_200;
const BACKSLASH = 92;
const STARTS_WITH_COLON = /^\s*:/;
const CUT_ESCAPE = /(?<!\\)((?:\\\\)*)\\(?:u[0-9a-f]{0,3})?$/i;

/** Finds the strings in JSON of any size and shape, split anywhere, each with the latest key before it. */
export class JsonStrings {
  private readonly onString: (key: string, text: string) => void;
  private key = '';
  /** The start of the string that is being read, as it was written. */
  private raw: string | undefined;
  private isEscaped = false;

  constructor(onString: JsonStrings['onString']) {
    this.onString = onString;
  }

  read(json: string): void {
    let at = 0;
    while (at < json.length) {
      if (this.raw === undefined) {
        at = json.indexOf('"', at) + 1;
        if (at === 0) return;
      }
      const end = this.endOfString(json, at);
      const raw = (this.raw ?? '') + json.slice(at, Math.min(end, at + MAX_KEPT - (this.raw?.length ?? 0)));
      this.raw = end < json.length ? undefined : raw;
      if (this.raw !== undefined) return;
      at = end + 1;
      if (STARTS_WITH_COLON.test(json.slice(at, at + 4))) this.key = raw;
      else if (raw !== '') this.onString(this.key, unescaped(raw));
    }
  }

  /** What comes next does not follow on from what came last. */
  reset(): void {
    this.key = '';
    this.raw = undefined;
    this.isEscaped = false;
  }

  /** The place of the closing quote, or else the end of `json`. */
  private endOfString(json: string, from: number): number {
    const start = this.isEscaped ? from + 1 : from;
    for (let quote = json.indexOf('"', start); ; quote = json.indexOf('"', quote + 1)) {
      const end = quote < 0 ? json.length : quote;
      let slashes = 0;
      while (end - slashes > start && json.charCodeAt(end - slashes - 1) === BACKSLASH) slashes++;
      this.isEscaped = slashes % 2 === 1;
      if (quote < 0 || !this.isEscaped) return end;
    }
  }
}

function unescaped(raw: string): string {
  if (!raw.includes('\\')) return raw;
  try {
    return JSON.parse(`"${raw.length < MAX_KEPT ? raw : raw.replace(CUT_ESCAPE, '$1')}"`);
  } catch {
    return raw;
  }
}
