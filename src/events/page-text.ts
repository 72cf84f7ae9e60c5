import { type Fields, fieldsOf, isFields } from '../fields.ts';
import { ChunkReader, type ChunkVisitor, type Mode, type Source } from '../observe/langchain/decode/read-chunk.ts';
import { readMessage, readModelEvent } from '../observe/langchain/decode/read-message.ts';
import { type Role, revived, roleOf } from '../observe/langchain/decode/roles.ts';
import { DISTINCTIVE_LENGTH } from '../record/writings.ts';
import { HeldState, loneAnswer } from './held-state.ts';
import { LiveText, type Speaker } from './live-text.ts';
import type { ChatEvent } from './protocol.ts';
import type { CallOrigin, StreamSources } from './sources.ts';
import { Speakers } from './speakers.ts';

/** An agent that gives a structured response closes its messages with this note to itself. */
const AGENTS_NOTE = 'Returning structured response: ';

/**
 * The rule for what a stream's chunks put on the page; docs/events.md has it as a table. Strings, tokens and assistants'
 * messages go out live. A state never does: only the reply in the final one.
 */
export class PageText implements ChunkVisitor {
  /** What is ready to be sent. */
  readonly events: ChatEvent[] = [];
  /** All the text that has been sent. */
  text = '';
  private readonly sources: StreamSources;
  private readonly reader = new ChunkReader(this);
  private readonly state: HeldState;
  private readonly speakers: Speakers;
  /** The latest object that may be a call's structured output. A parser gives it again each time that it has grown. */
  private parsed: { object: Fields; call: CallOrigin; isNamed: boolean } | undefined;
  /** A chain's own output among events, which its models' tokens may have said already. */
  private output = '';

  constructor(sources: StreamSources) {
    this.sources = sources;
    this.state = new HeldState(sources);
    this.speakers = new Speakers(sources, this.send);
  }

  read(chunk: unknown): void {
    const { getText } = this.sources;
    const text = getText?.(chunk);
    if (typeof text === 'string') this.speakers.get('getText', () => ({})).string(text);
    // It has the last word, also on what is not text.
    else if (!getText) this.reader.read(chunk);
  }

  /** `isComplete` is false where the stream failed or was interrupted, and so has no final state. */
  end(isComplete: boolean): void {
    this.speakers.end();
    if (!isComplete) return;
    const { parsed } = this;
    if (!parsed?.call.gave(parsed.object)) this.sendRest(this.output || this.state.reply(), {});
    else
      this.sendRest(JSON.stringify(parsed.object), {
        call: parsed.call,
        labels: { ...parsed.call, isUnstreamed: false },
      });
  }

  isModelText(text: string): boolean {
    return this.sources.callOpenedBy(text, () => true) !== undefined;
  }

  value(value: unknown, named: Mode | undefined): void {
    if (named === 'parser' || named === 'subgraph') return;
    const mode = named === undefined || named === 'events' ? (this.onlyMode ?? named) : named;
    // Structured output that something follows was a step on the way, unless its field says that it is the result.
    if (!this.parsed?.isNamed) this.parsed = undefined;
    const object = isFields(value) ? revived(value) : undefined;
    const role = object && roleOf(object);
    if (isStateMode(mode)) this.state.add(value, mode);
    else if (typeof value === 'string') {
      if (mode === 'events') this.output += value;
      else this.speakers.bareString(value);
    } else if (role) {
      if (role === 'assistant' && mode !== 'events') this.speakers.bareMessage(object);
    } else if (object && mode !== 'custom') this.object(object, named);
  }

  sourcedMessage(message: Fields, role: Role, source: Source): void {
    const { sources } = this;
    const { isModel, key, node } = source;
    if (!isModel) this.state.addMessage(message);
    if (role !== 'assistant') return;
    const call = isModel
      ? sources.callOfChunk(message, source)
      : (sources.callOf(message) ?? sources.callOf(message.id));
    const speaker = this.speakers.get(call?.id ?? (typeof key === 'string' ? key : (message.id ?? node)), () =>
      this.speakerOf(call, node, source),
    );
    readMessage(message, speaker.transcript);
  }

  modelEvent(event: Fields, runId: string | undefined, node: string | undefined): void {
    // A message that a node returns comes under the node's run id, and names its own id in its first event.
    const describe = (): Speaker => this.speakerOf(this.sources.callOf(runId) ?? this.sources.callOf(event.id), node);
    if (event.event === 'message-start') this.speakers.forget(runId);
    readModelEvent(event, this.speakers.get(runId, describe).transcript);
  }

  /** A gateway passes on what the service sent, with the origin that the service gave. */
  chatEvent(event: Fields): void {
    const { type, text, name, call, node } = event;
    const origin = { ...(typeof call === 'string' && { call }), ...(typeof node === 'string' && { node }) };
    // A state's fields may have the same names.
    if (isStateMode(this.onlyMode)) this.state.add(event, this.onlyMode);
    else if (type === 'tool') this.send({ type, name: name as string, ...origin });
    else if ((type === 'text' || type === 'reasoning') && !this.isOtherNode(origin.node))
      this.send({ type, text: text as string, ...origin });
  }

  interrupted(): void {}
  failed(): void {}

  private get onlyMode(): unknown {
    return this.sources.isGraphsOwn ? this.sources.graph?.onlyMode : undefined;
  }

  private readonly send = (event: ChatEvent): void => {
    if (event.type === 'text') this.text += event.text;
    this.events.push(event);
  };

  /** A chain's object, or a state whose mode is not named. */
  private object(object: Fields, mode: Mode | undefined): void {
    const { sources } = this;
    if (!sources.mayCarryState) {
      const result = fieldsOf(object.parsed ?? object.answer) ?? object;
      const call = sources.callParsedInto(result);
      const answer = loneAnswer(object);
      if (call) this.parsed = { object: result, call, isNamed: result !== object };
      else if (answer !== undefined) {
        this.value(answer, mode);
        return;
      }
    }
    this.state.add(object);
  }

  private speakerOf(call: CallOrigin | undefined, node: string | undefined, source?: Source): Speaker {
    if (call) return { call, node: call.node ?? node };
    if (source?.isModel) return { node, labels: this.sources.labelsOf(source) };
    // What is not live here may still be the final reply: another node's own message, or a call that nothing describes.
    const isUnknown = !source && !this.sources.graph;
    const isHeld = isUnknown ? this.sources.labelsOf({ node }).isSelected === false : this.isOtherNode(node);
    return { node, isHeld: (text) => isHeld || text.startsWith(AGENTS_NOTE) || this.repeatsCall(text) };
  }

  /** A node's copy of a call's text has been sent already, or was withheld. The node that `answerFrom` names may release it. */
  private repeatsCall(text: string): boolean {
    const call = this.sources.callOpenedBy(text, () => true);
    return call !== undefined && !(call.isSelected === false && this.sources.answerNode !== undefined);
  }

  private isOtherNode(node: string | undefined): boolean {
    const { answerNode } = this.sources;
    return answerNode !== undefined && node !== undefined && node !== answerNode;
  }

  /** Sends what the page does not have of the final reply. */
  private sendRest(reply: string | undefined, speaker: Speaker): void {
    if (!reply || shows(this.text, reply) || this.speakers.hasSettled(reply)) return;
    const whole = new LiveText(speaker, this.send);
    whole.string(reply.startsWith(this.text) ? reply.slice(this.text.length) : reply);
    whole.transcript.end();
  }
}

function isStateMode(mode: unknown): boolean {
  return mode === 'updates' || mode === 'values';
}

/** JSON that was parsed and written again differs in its white space. A short reply turns up inside other text by chance. */
function shows(page: string, reply: string): boolean {
  const [sent, wanted] = [withoutSpace(page), withoutSpace(reply)];
  return wanted.length < DISTINCTIVE_LENGTH ? sent.endsWith(wanted) : sent.includes(wanted);
}

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, '');
}
