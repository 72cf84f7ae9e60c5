import { hasVisibleText } from './visible.ts';

const MAX_KEY_LENGTH = 128;

/** Finds the first non-empty value in JSON that arrives in pieces. Keys, brackets, `""` and `null` are not values. */
export class FirstValueFinder {
  /** The top-level key that is being written; once a value is found, the key that holds it. */
  key = '';
  private readonly containers: string[] = [];
  private inside: 'key' | 'value' | undefined;
  private expectsKey = false;
  private escaped = false;

  /** True once a value has begun. */
  push(json: string): boolean {
    for (const character of json) {
      if (this.inside ? this.inString(character) : this.betweenStrings(character)) return true;
    }
    return false;
  }

  private inString(character: string): boolean {
    const wasEscaped = this.escaped;
    this.escaped = !wasEscaped && character === '\\';
    if (this.escaped) return false;
    if (character === '"' && !wasEscaped) this.inside = undefined;
    else if (this.inside === 'value') return wasEscaped ? !'nrtbf'.includes(character) : hasVisibleText(character);
    else if (this.containers.length === 1 && this.key.length < MAX_KEY_LENGTH) this.key += character;
    return false;
  }

  private betweenStrings(character: string): boolean {
    if (character === '{' || character === '[') {
      this.containers.push(character);
      this.expectsKey = character === '{';
      return false;
    }
    // What comes before the first bracket is a code fence.
    if (this.containers.length === 0) return false;
    if (character === '}' || character === ']') this.containers.pop();
    else if (character === ',') this.expectsKey = this.containers.at(-1) === '{';
    else if (character === ':') this.expectsKey = false;
    else if (character === '"') {
      this.inside = this.expectsKey ? 'key' : 'value';
      if (this.expectsKey && this.containers.length === 1) this.key = '';
    } else return '0123456789tf'.includes(character);
    return false;
  }
}
