import { type Fields, isFields } from '../fields.ts';
import { ChunkReader, type ChunkVisitor, type Mode, type Source } from '../observe/langchain/decode/read-chunk.ts';
import { readMessage, readModelEvent } from '../observe/langchain/decode/read-message.ts';
import { type Role, revived, roleOf } from '../observe/langchain/decode/roles.ts';
import { HeldState } from './held-state.ts';
import { LiveText } from './live-text.ts';
import type { ChatEvent } from './protocol.ts';
import type { CallOrigin, StreamSources } from './sources.ts';

/**
 * The rule for what a stream's chunks put on the page; docs/events.md has it as a table. Strings, tokens and assistants'
 * messages go out live. A state never does: only the reply in the final one.
 */
export class PageText implements ChunkVisitor {
  /** What is ready to be sent. */
  readonly events: ChatEvent[] = [];
  hasText = false;
  private readonly sources: StreamSources;
  private readonly reader = new ChunkReader(this);
  private readonly state: HeldState;
  private readonly speakers = new Map<unknown, LiveText>();
  /** Whose the bare pieces are that are coming now. */
  private bare: LiveText | undefined;
  /** White space does not show whose it is, so it waits for the text after it. */
  private blanks = '';
  /** The latest chunk, if that was a call's parsed JSON. */
  private parsed: { object: Fields; call: CallOrigin } | undefined;
  /** A chain's own output among events, which its models' tokens may have said already. */
  private output = '';

  constructor(sources: StreamSources) {
    this.sources = sources;
    this.state = new HeldState(sources);
  }

  read(chunk: unknown): void {
    const { getText } = this.sources;
    const text = getText?.(chunk);
    if (typeof text === 'string') this.speaker('getText', undefined).string(text);
    // It has the last word, also on what is not text.
    else if (!getText) this.reader.read(chunk);
  }

  /** `isComplete` is false where the stream failed or was interrupted, and so has no final state. */
  end(isComplete: boolean): void {
    for (const { transcript } of this.speakers.values()) transcript.end();
    if (!isComplete) return;
    const { parsed } = this;
    const isAllowed = parsed && !parsed.call.isRuledOut && !parsed.call.isUnstreamed;
    const reply = (isAllowed ? JSON.stringify(parsed.object) : undefined) ?? (this.output || this.state.reply());
    const last = reply?.trim();
    const isRepeat = ({ call, text }: LiveText): boolean => {
      const said = text.trim();
      return (
        !call?.isUnstreamed &&
        said !== '' &&
        (said.includes(last as string) || (last?.startsWith(said) === true && said.length * 2 >= last.length))
      );
    };
    if (!reply || !last || [...this.speakers.values()].some(isRepeat)) return;
    const whole = new LiveText(isAllowed ? parsed.call : undefined, undefined, false, this.send);
    whole.string(reply);
    whole.transcript.end();
  }

  isModelText(text: string): boolean {
    return this.sources.callOpenedBy(text, () => true) !== undefined;
  }

  value(value: unknown, given: Mode | undefined): void {
    if (given === 'parser' || given === 'subgraph') return;
    const { graph, isGraphsOwn } = this.sources;
    const mode = (given === undefined || given === 'events') && isGraphsOwn ? (graph?.onlyMode ?? given) : given;
    const isState = mode === 'updates' || mode === 'values';
    const message = isFields(value) ? revived(value) : undefined;
    const role = message && roleOf(message);
    if (isState) this.state.add(value, mode);
    else if (typeof value === 'string') this.text(value, mode);
    else if (role) {
      if (role === 'assistant' && mode !== 'events') this.bareMessage(message);
    } else if (message && mode !== 'custom') this.object(message, mode, graph !== undefined || isGraphsOwn);
  }

  sourcedMessage(message: Fields, role: Role, source: Source): void {
    if (!source.isModel) this.state.addMessage(message);
    if (role !== 'assistant') return;
    const call = source.isModel ? this.sources.callOfChunk(message, source) : this.sources.callOf(message);
    readMessage(message, this.speaker(call?.id ?? message.id ?? source.node, call, source.node).sink);
  }

  modelEvent(event: Fields, runId: string | undefined, node: string | undefined): void {
    const call = this.sources.callOf(runId);
    readModelEvent(event, this.speaker(call?.id ?? runId, call, node).sink);
  }

  /** A gateway passes on what the service sent, with the origin that the service gave. */
  chatEvent({ type, text, name, call, node }: Fields): void {
    const origin = { ...(typeof call === 'string' && { call }), ...(typeof node === 'string' && { node }) };
    if (type === 'tool') this.send({ type, name: name as string, ...origin });
    else if ((type === 'text' || type === 'reasoning') && !this.isOtherNode(origin.node))
      this.send({ type, text: text as string, ...origin });
  }

  interrupted(): void {}
  failed(): void {}

  private readonly send = (event: ChatEvent): void => {
    this.hasText ||= event.type === 'text';
    this.events.push(event);
  };

  private object(object: Fields, mode: unknown, isGraphs: boolean): void {
    const call = isGraphs ? undefined : this.sources.callParsedInto(object);
    const { answer, parsed } = object;
    const inner =
      isGraphs || !isFields(parsed ?? answer) ? undefined : this.sources.callParsedInto((parsed ?? answer) as Fields);
    // A chain streams its fields one at a time, where a state has them all.
    const isPiece = !isGraphs && answer !== undefined && Object.keys(object).length === 1;
    this.parsed = call ? { object, call } : inner && { object: (parsed ?? answer) as Fields, call: inner };
    if (this.parsed) return;
    if (isPiece) this.value(answer, mode as Mode | undefined);
    else this.state.add(object, undefined);
  }

  private text(text: string, mode: unknown): void {
    this.parsed = undefined;
    if (mode === 'events') {
      this.output += text;
      return;
    }
    const { bare } = this;
    const call = bare?.call;
    const offset = bare?.transcript.rawLength ?? 0;
    const isNext =
      call &&
      offset + text.trimEnd().length <= call.said.rawLength &&
      (offset >= call.said.rawHead.length ||
        call.said.rawHead.slice(offset).startsWith(text.slice(0, call.said.rawHead.length - offset)) ||
        offset === 0);
    if (!isNext && text.trim() === '' && (call || !bare)) {
      if (call && !this.blanks) bare?.string(text);
      else this.blanks += text;
      return;
    }
    if (!isNext) {
      const opened = this.sources.callOpenedBy(text, (id) => !this.speakers.get(id)?.transcript.rawLength);
      this.bare = this.speaker(opened?.id ?? 'bare', opened);
    }
    this.bare?.string(this.blanks + text);
    this.blanks = '';
  }

  /** Only a call's first chunks lead to it. Those that follow are the same call's. */
  private bareMessage(message: Fields): void {
    const call = this.sources.callOf(message);
    const isPiece = 'tool_call_chunks' in message;
    if (call || !isPiece || !this.bare) this.bare = this.speaker(call?.id ?? 'bare', call);
    this.parsed = undefined;
    readMessage(message, this.bare.sink);
  }

  private speaker(key: unknown, call: CallOrigin | undefined, node?: string): LiveText {
    let speaker = this.speakers.get(key);
    if (!speaker) {
      const isWithheld = call ? call.isRuledOut || call.isUnstreamed : this.isOtherNode(node);
      speaker = new LiveText(call, node, isWithheld, this.send);
      this.speakers.set(key, speaker);
    }
    return speaker;
  }

  private isOtherNode(node: string | undefined): boolean {
    const { answerNode } = this.sources;
    return answerNode !== undefined && node !== undefined && node !== answerNode;
  }
}
