/** Beyond the latest result, a prompt is searched for this much retrieved text, or four times its own length. */
const MIN_SEARCHED = 256_000;
const MAX_KEPT = 8_000_000;

/** What a request's retrievals returned, kept so that it can be looked for in later prompts. */
export class Retrieved {
  private readonly results: { texts: readonly string[]; length: number }[] = [];
  private forgotten = 0;
  private length = 0;

  /** How many results there have been. */
  get count(): number {
    return this.results.length;
  }

  add(texts: readonly string[]): void {
    const length = texts.reduce((sum, text) => sum + text.length, 0);
    this.results.push({ texts, length });
    this.length += length;
    while (this.length > MAX_KEPT && this.forgotten < this.results.length - 1) {
      this.length -= this.results[this.forgotten]?.length ?? 0;
      this.results[this.forgotten++] = { texts: [], length: 0 };
    }
  }

  /** Of the first `count` results, the latest and then those before it. The bound keeps a long request's cost linear. */
  *candidates(count: number, promptLength: () => number): Generator<readonly string[]> {
    yield this.results[count - 1]?.texts ?? [];
    const earlier: (readonly string[])[] = [];
    const left = promptLength();
    let room = left === 0 ? 0 : Math.max(MIN_SEARCHED, 4 * left);
    for (let index = count - 2; index >= this.forgotten && room > 0; index--) {
      const { texts, length } = this.results[index] as Retrieved['results'][number];
      earlier.push(texts);
      room -= Math.max(length, 1_000);
    }
    yield earlier.reverse().flat();
  }
}
