import { createParser, type EventSourceParser } from 'eventsource-parser';
import type { Instant } from '../../record/clock.ts';
import type { Exit } from '../../record/exit.ts';
import { BARE } from '../../record/passage.ts';
import type { RequestRecord } from '../../record/request-record.ts';
import { isGrowing, type Writing } from '../../record/writings.ts';
import { looksLikeSse } from '../sse.ts';
import { JsonStrings } from './json-strings.ts';

/** A value, or a line of them with a short label before it. */
const OPENS_JSON = /^\s*(?:\w{1,2}:)?(?:[{[]\s*["{[]|")/;
/** Characters that are searched after the latest text was made. A download that follows a model call is not read through. */
const MAX_SEARCHED = 4 * 1024 * 1024;

/** Takes the framing off a response, and tells the request's exit of each string in it. */
export class ResponseText {
  private readonly record: RequestRecord;
  private readonly exit: Exit;
  private format: 'sse' | 'json' | 'text' | undefined;
  private events: EventSourceParser | undefined;
  private readonly json = new JsonStrings((key, text) => this.string(key, text));
  private hasSkipped = false;
  private searched = 0;
  private searchedInEpoch = 0;
  /** The strings of the event or the write that is being read. A serialised message has its text twice. */
  private readonly latest = new Map<string, string>();

  constructor(record: RequestRecord, contentType = '') {
    this.record = record;
    this.exit = record.exitOf(0);
    if (contentType.includes('event-stream')) this.format = 'sse';
    else if (contentType.includes('json')) this.format = 'json';
  }

  /** Where this is false, the next write is passed over. */
  isLooking(): boolean {
    const awaitsText = this.exit.awaitsText();
    this.hasSkipped ||= !awaitsText;
    return awaitsText && this.hasPatience();
  }

  /** Where this is false, the rest of a write is passed over. */
  hasPatience(): boolean {
    const { epoch } = this.record.writings;
    if (epoch !== this.searchedInEpoch) this.searched = 0;
    this.searchedInEpoch = epoch;
    this.hasSkipped ||= this.searched >= MAX_SEARCHED;
    return this.searched < MAX_SEARCHED;
  }

  read(text: string, at: Instant): void {
    this.format ??= this.formatOf(text);
    this.searched += text.length;
    this.exit.moment(at);
    if (this.hasSkipped) {
      this.hasSkipped = false;
      this.events?.reset();
      this.json.reset();
    }
    if (this.format === 'sse') {
      this.events ??= createParser({
        maxBufferSize: MAX_SEARCHED,
        onEvent: ({ data }) => this.event(data),
        onError: ({ type }) => this.refused(type),
      });
      this.events.feed(text);
      return;
    }
    if (text.trim() !== '') this.exit.contentWritten();
    if (this.format === 'text') this.exit.text(BARE, text);
    else for (const line of text.split('\n')) this.line(line);
  }

  /** Servers often leave the content type out, or call everything text. */
  private formatOf(text: string): ResponseText['format'] {
    if (text.trim() === '') return undefined;
    if (this.opensWriting(text)) return 'text';
    return looksLikeSse(text) ? 'sse' : OPENS_JSON.test(text) ? 'json' : 'text';
  }

  private event(data: string): void {
    this.exit.contentWritten();
    this.json.reset();
    if (OPENS_JSON.test(data) && !this.opensWriting(data)) this.line(data);
    else this.exit.text(BARE, data);
  }

  /** What a model wrote is text, even where it begins with a quote or a bracket. */
  private opensWriting(text: string): boolean {
    // Partial JSON that was parsed and written out again has closing brackets that the model has yet to write.
    const hasWritten = (writing: Writing): boolean =>
      !isGrowing(writing) || text.trim().length <= writing.said.rawLength;
    return this.record.writings.openedBy(text, hasWritten) !== undefined;
  }

  private refused(reason: string): void {
    this.hasSkipped ||= reason === 'max-buffer-size-exceeded';
  }

  private line(json: string): void {
    this.json.read(json);
    this.latest.clear();
  }

  private string(key: string, text: string): void {
    if (this.latest.get(key) === text) return;
    this.latest.set(key, text);
    if (this.record.hasHandedOver(text)) this.exit.unsourcedBegins(key, text);
    this.exit.text(key, text);
  }
}
