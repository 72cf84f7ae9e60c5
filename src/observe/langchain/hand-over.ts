import { STATUSES } from '../../attributes.ts';
import { type Fields, isFields } from '../../fields.ts';
import type { RequestOptions } from '../../options.ts';
import type { Exit } from '../../record/exit.ts';
import { BARE, isForUser, MESSAGES, TOKENS, TOOL_RESULT } from '../../record/passage.ts';
import { enclosing, type Run, type RunId } from '../../record/runs.ts';
import type { MessageSink } from '../../record/text/transcript.ts';
import type { Writing } from '../../record/writings.ts';
import type { LiveRequest } from '../live-request.ts';
import { messageText } from './decode/message-text.ts';
import { holdsProgressLine } from './decode/progress-line.ts';
import { ChunkReader, type ChunkVisitor, type Mode, type Source } from './decode/read-chunk.ts';
import { readMessage, readModelEvent } from './decode/read-message.ts';
import { readValue, type ValueVisitor } from './decode/read-value.ts';
import type { Role } from './decode/roles.ts';
import { replyOf, replyOfChunk, replyParsedInto, reportIn } from './sources.ts';

/** A parser's event comes just before that of the model's chunk which it parsed. */
const PARSED = '(parsed)';
/** A graph's state is no call's result, even where a router's fields were spread into it. */
export const STATE = '(state)';

/** Tells a run's exit what is in the chunks or the value that the run hands over. */
export class HandOver implements ChunkVisitor, ValueVisitor {
  private readonly request: LiveRequest;
  private readonly run: Run;
  private readonly exit: Exit;
  /** The application's reader for shapes of its own. With one, we do not look into fields that we do not know. */
  private readonly getText: RequestOptions['getText'];
  private readonly reader = new ChunkReader(this);
  private readonly piece = new UnsourcedSink();
  private only: MessageSink | undefined;
  private lastSource: { key: unknown; sink: MessageSink | undefined } | undefined;
  /** The call, in another process, whose text is being read. */
  private remoteCall: unknown;

  constructor(request: LiveRequest, id: RunId, getText?: RequestOptions['getText']) {
    this.request = request;
    this.run = request.record.run(id);
    this.exit = request.record.exitOf(id);
    this.getText = getText;
  }

  readonly chunk = (chunk: unknown, waitedMs?: number): void => {
    this.exit.chunk(waitedMs);
    const text = this.getText?.(chunk);
    if (typeof text === 'string') this.exit.text(BARE, text);
    else if (this.only && isFields(chunk)) readMessage(chunk, this.only);
    else if (!this.getText || (typeof chunk !== 'string' && !(chunk instanceof Uint8Array))) this.reader.read(chunk);
  };

  /** Every chunk will be a piece of this reply. */
  expect(reply: Writing): void {
    this.only = this.exit.passageOf(reply, BARE).said;
  }

  /** A value that is returned in one piece. */
  result(value: unknown): void {
    this.exit.moment();
    if (typeof value === 'string') this.exit.whole(BARE, value);
    else this.reader.read(value);
  }

  isModelText(text: string): boolean {
    return this.request.record.writings.openedBy(text, () => true) !== undefined;
  }

  value(value: unknown, mode: Mode | undefined): void {
    if (this.isNote(mode) && !this.exit.firstProgress && holdsProgressLine(value)) this.exit.progressShown();
    if (mode !== 'parser') readValue(value, this);
    else if (typeof value === 'string') this.exit.text(PARSED, value);
  }

  string(text: string, field: string): void {
    // Most of what a graph's state holds is working data, which matters only if a call wrote it.
    if (field === BARE || !this.getText) this.exit.text(field, text, this.request.hasGraph && !isForUser(field));
  }

  message(message: Fields, role: Role, field: string, isLast: boolean): void {
    if (role === 'tool') this.exit.whole(TOOL_RESULT, messageText(message).answer);
    const report = role === 'user' && reportIn(this.request, message, field);
    if (report) this.exit.whole(field, messageText(message).answer, report);
    if (role !== 'assistant') return;
    const reply = replyOf(this.request, message);
    if (field === MESSAGES) this.listedMessage(message, reply, isLast);
    else {
      if (reply) this.exit.passageOf(reply, field);
      readMessage(message, this.piece.into(this.exit, field));
    }
  }

  object(object: Fields, field: string): void {
    const reply = replyParsedInto(this.request, object);
    if (!reply) return;
    const isState = field === BARE && enclosing(reply.run, ({ kind }) => kind === 'graph');
    this.exit.passageOf(reply, isState ? STATE : field).object(object);
  }

  sourcedMessage(message: Fields, role: Role, source: Source): void {
    if (source.key !== this.lastSource?.key) {
      const reply = source.isModel ? replyOfChunk(this.request, message, source) : undefined;
      this.lastSource = reply && { key: source.key, sink: this.tokensOf(reply) };
    }
    if (this.lastSource) {
      if (this.lastSource.sink) readMessage(message, this.lastSource.sink);
    } else if (role !== 'assistant' || this.request.hasGraph) this.message(message, role, MESSAGES, true);
    else readMessage(message, this.unsourced(message.id ?? source.node));
  }

  modelEvent(event: Fields, runId: string | undefined): void {
    const reply = replyOf(this.request, runId);
    const sink = reply
      ? this.tokensOf(reply)
      : this.request.hasGraph
        ? this.piece.into(this.exit, TOKENS)
        : this.unsourced(runId);
    if (sink) readModelEvent(event, sink);
  }

  chatEvent(event: Fields): void {
    const { exit } = this;
    if (event.type === 'text') this.unsourced(event.call).text(event.text as string);
    else if (event.type === 'reasoning') exit.sinkOf(BARE).reasoning(event.text as string);
    else if (event.type === 'tool') exit.sinkOf(BARE).serverTool(event.name as string);
    else if (event.type === 'error') this.failed();
    else if (event.type === 'end') exit.reported(STATUSES.find((status) => status === event.status));
  }

  interrupted(): void {
    this.exit.reported('interrupted');
  }

  failed(): void {
    this.exit.reported('error');
  }

  /** Whether a node wrote the value to the stream on purpose. A stream of one mode does not name it in its chunks. */
  private isNote(mode: Mode | undefined): boolean {
    if (mode !== undefined || !this.request.hasGraph) return mode === 'custom';
    const { run } = this;
    return (run.kind === 'wrapper' ? run.children.at(-1) : run)?.details.streamsNotes === true;
  }

  /** Some streams pass on the tokens of a call that is tagged `nostream`. They are still not meant for the user. */
  private tokensOf(reply: Writing): MessageSink | undefined {
    return reply.run.details.unstreamed ? undefined : this.exit.passageOf(reply, TOKENS).said;
  }

  /** Text of calls that we did not see being made. `key` tells them apart. */
  private unsourced(key: unknown): MessageSink {
    const { exit } = this;
    if (key !== undefined && this.remoteCall !== undefined && key !== this.remoteCall) exit.sourceChanged(BARE);
    this.remoteCall = key ?? this.remoteCall;
    return this.piece.into(exit, BARE);
  }

  private listedMessage(message: Fields, reply: Writing | undefined, isLast: boolean): void {
    const { exit } = this;
    // A state repeats its messages at every step.
    if (reply && exit.hasSeen(reply, MESSAGES)) return;
    const { answer, calledTool } = messageText(message);
    const writing = calledTool
      ? reply
      : this.request.record.writings.ofWhole(answer, reply ?? replyOf(this.request, message.id));
    if (reply && writing === reply) readMessage(message, exit.passageOf(reply, MESSAGES).said);
    else if (!calledTool && (writing || isLast)) exit.whole(MESSAGES, answer, writing);
  }
}

/** Passes the pieces of a message to one field of an exit, which works out whose they are. */
class UnsourcedSink implements MessageSink {
  private exit!: Exit;
  private field = BARE;

  into(exit: Exit, field: string): this {
    this.exit = exit;
    this.field = field;
    return this;
  }

  text(text: string): void {
    if (text !== '') this.exit.text(this.field, text);
  }

  reasoning(text: string): void {
    this.exit.sinkOf(this.field).reasoning(text);
  }

  commentary(isCommentary: boolean): void {
    this.exit.sinkOf(this.field).commentary(isCommentary);
  }

  toolCall(name: string | undefined, args: string): void {
    this.exit.sinkOf(this.field).toolCall(name, args);
  }

  serverTool(name: string): void {
    this.exit.sinkOf(this.field).serverTool(name);
  }
}
