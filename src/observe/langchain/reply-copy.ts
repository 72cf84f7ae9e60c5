import { type Fields, fieldsOf, parseJson } from '../../fields.ts';
import type { MessageSink } from '../../record/text/transcript.ts';
import type { Consent } from '../consent.ts';

/** Longer JSON is not parsed for its strings. */
const MAX_JSON = 200_000;
const MAX_STRINGS = 4;
const OPENS_JSON = /^\s*[{`]/;

/** A call's whole reply, kept until the call ends: where its content is to be captured, or where it is JSON. */
export class ReplyCopy implements MessageSink {
  readonly consent: Consent;
  isWanted = true;
  private readonly isStructured: boolean;
  private content = '';
  private readonly toolCalls: { name: string; args: string }[] = [];

  constructor(consent: Consent, isStructured: boolean) {
    this.consent = consent;
    this.isStructured = isStructured;
  }

  text(text: string): void {
    const wasBlank = this.content.length < 8 && this.content.trim() === '';
    this.content += text;
    if (this.consent.captureContent) return;
    const isProse = wasBlank && text.trim() !== '' && !this.isStructured && !OPENS_JSON.test(text);
    if (!isProse && this.content.length <= MAX_JSON) return;
    this.isWanted = false;
    this.content = '';
  }

  toolCall(name: string | undefined, args: string): void {
    if (!this.consent.captureContent && !this.isStructured) return;
    const last = this.toolCalls.at(-1);
    if (name !== undefined) this.toolCalls.push({ name, args });
    else if (last) last.args += args;
  }

  reasoning(): void {}
  commentary(): void {}
  serverTool(): void {}

  /** The reply as a message, for a stream that LangChain gives no whole message of. */
  message(): Fields {
    const calls = this.toolCalls.map(({ name, args }) => ({ name, args: parseJson(args) }));
    return { role: 'assistant', content: this.content, tool_calls: calls };
  }

  /** The reply as an object, where it is one. */
  json(): Fields | undefined {
    const json = (this.isStructured && this.toolCalls[0]?.args) || this.content;
    const object =
      json.length <= MAX_JSON &&
      OPENS_JSON.test(json) &&
      parseJson(json.slice(json.indexOf('{'), json.lastIndexOf('}') + 1));
    return fieldsOf(object);
  }
}

/** The longest top-level strings of structured output, any of which the application may show by itself. */
export function longestStrings(json: Fields): string[] {
  const strings = Object.values(json).filter((value) => typeof value === 'string');
  return strings.sort((a, b) => b.length - a.length).slice(0, MAX_STRINGS);
}
