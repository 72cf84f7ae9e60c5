import { createParser, type EventSourceMessage, type EventSourceParser } from 'eventsource-parser';
import { type Fields, fieldsOf, isFields, stringOf } from '../../../fields.ts';
import { looksLikeSse, parseSseData } from '../../sse.ts';
import { messageText } from './message-text.ts';
import { type Role, revived, roleOf } from './roles.ts';

/**
 * What a chunk's envelope says that its value is:
 * - `updates`, `values`, `custom`: a graph's stream mode;
 * - `subgraph`: the state of a graph inside the one that is streamed;
 * - `events`: what the outermost run gave out, which its model's events may have said already;
 * - `parser`: what an output parser inside that run gave out.
 */
export type Mode = 'updates' | 'values' | 'custom' | 'subgraph' | 'events' | 'parser';

/** Where a message came from, as its envelope has it. */
export interface Source {
  /** The same for all of one call's chunks: a run's id, or a graph's metadata. */
  key: string | object;
  node: string | undefined;
  /** A model wrote it. Otherwise a node returned it. */
  isModel: boolean;
  tags: unknown;
  metadata: Fields | undefined;
}

/** Is told what a stream's chunk holds, whichever of LangChain's envelopes it came in. */
export interface ChunkVisitor {
  /** Whether a traced model wrote this text. Then it is text, whatever it looks like. */
  isModelText(text: string): boolean;
  value(value: unknown, mode: Mode | undefined): void;
  /** A message, or a piece of one. */
  sourcedMessage(message: Fields, role: Role, source: Source): void;
  /** An event of the content-block protocol. */
  modelEvent(event: Fields, runId: string | undefined, node: string | undefined): void;
  /** One of our own chat events, as a gateway reads them from a service. */
  chatEvent(event: Fields): void;
  interrupted(): void;
  failed(): void;
}

const CONTENT_MODES = new Set(['messages', 'updates', 'values', 'custom']);
/** Tool progress, tasks and checkpoints are nothing that a user reads. */
const OTHER_MODES = new Set(['tools', 'tasks', 'checkpoints', 'debug', 'lifecycle', 'input', 'metadata']);
const MODEL_EVENT = /^(message-|content-block-|provider$)/;
const INNER_RUN_TAG = /^(seq|graph|map|branch|condition):/;

/** Opens the envelopes of one stream's chunks. */
export class ChunkReader {
  private readonly visitor: ChunkVisitor;
  private decoder: TextDecoder | undefined;
  /** Null once the stream is known to be plain text. */
  private sse: EventSourceParser | null | undefined;
  /** The outermost run of v2 events. */
  private root: { id: string; hasStreamed: boolean } | undefined;
  private streamedCalls: Set<string> | undefined;
  private isInOthersMessage = false;
  /** The node that the latest v3 event names. */
  private node: unknown;
  /** How much text each message of a server's `messages/partial` events has had, by its id. */
  private partials: Map<unknown, number> | undefined;

  constructor(visitor: ChunkVisitor) {
    this.visitor = visitor;
  }

  read(chunk: unknown): void {
    if (typeof chunk === 'string') this.readText(chunk);
    else if (chunk instanceof Uint8Array) {
      this.decoder ??= new TextDecoder();
      this.readText(this.decoder.decode(chunk, { stream: true }));
    } else this.readPayload(chunk, undefined);
  }

  private readText(text: string): void {
    if (text === '') return;
    if (this.sse === undefined) {
      const isFramed = looksLikeSse(text) && !this.visitor.isModelText(text);
      this.sse = isFramed ? createParser({ onEvent: (event) => this.readFrame(event) }) : null;
    }
    if (this.sse) this.sse.feed(text);
    else this.visitor.value(text, undefined);
  }

  private readFrame({ event, data }: EventSourceMessage): void {
    if (data === '[DONE]') return;
    if (event) this.readNamed(event, parseSseData(data));
    else this.readPayload(parseSseData(data), undefined);
  }

  /** An event of LangGraph's wire format: a mode, then the namespace, with bars between. */
  private readNamed(event: string, data: unknown): void {
    const [mode = '', ...namespace] = event.split('|');
    // LangGraph catches a graph's error and sends it as an event.
    if (mode === 'error') this.visitor.failed();
    else if (mode.startsWith('messages/')) this.readServedMessages(mode, data);
    else this.readMode(mode, data, namespace);
  }

  /** In its `messages` mode, LangGraph's server sends all of a message so far at each token, and then the finished ones. */
  private readServedMessages(event: string, messages: unknown): void {
    if (!Array.isArray(messages)) return;
    this.partials ??= new Map();
    const { partials } = this;
    const last = fieldsOf(messages.at(-1));
    if (event !== 'messages/partial') {
      if (!partials.has(last?.id)) this.readPlain({ messages }, 'values');
    } else if (last) {
      const { answer } = messageText(last);
      const content = answer.slice(partials.get(last.id));
      partials.set(last.id, answer.length);
      this.readSourced(
        { ...last, content },
        { key: String(last.id), node: undefined, isModel: true, tags: undefined, metadata: undefined },
      );
    }
  }

  private readMode(mode: string, payload: unknown, namespace: unknown): void {
    if (OTHER_MODES.has(mode)) return;
    const isState = mode === 'updates' || mode === 'values';
    const isNested = Array.isArray(namespace) && namespace.length > 0;
    this.readPayload(payload, isState ? (isNested ? 'subgraph' : mode) : mode === 'custom' ? mode : undefined);
  }

  private readPayload(payload: unknown, mode: Mode | undefined): void {
    const { visitor } = this;
    // A state is never an envelope, whatever its fields are called.
    if (mode === 'values' || mode === 'updates' || mode === 'subgraph' || !isFields(payload))
      this.readPlain(payload, mode);
    else if (Array.isArray(payload)) this.readTuple(payload, mode);
    else if (typeof payload.event === 'string') this.readEvent(payload, payload.event, mode);
    else if (payload.content !== undefined) visitor.value(payload, mode);
    else if (payload.type === 'event' && isFields(payload.params)) {
      this.node = payload.params.node;
      this.readMode(stringOf(payload.method) ?? '', payload.params.data, payload.params.namespace);
    } else if (isChatEvent(payload)) visitor.chatEvent(payload);
    else this.readPlain(payload, mode);
  }

  private readPlain(value: unknown, mode: Mode | undefined): void {
    if (isFields(value) && '__interrupt__' in value) this.visitor.interrupted();
    this.visitor.value(value, mode);
  }

  private readTuple(tuple: unknown[], mode: Mode | undefined): void {
    const [first, second] = tuple;
    if (tuple.length === 3 && (first === null || isNamespace(first)) && isMode(second))
      this.readMode(second, tuple[2], first);
    else if (tuple.length !== 2) this.visitor.value(tuple, mode);
    else if (isMode(first)) this.readMode(first, second, undefined);
    else if (isNamespace(first)) this.readNamespaced(first, second, mode);
    else if (isFields(first) && isFields(second) && 'langgraph_node' in second) this.readGraphMessage(first, second);
    else this.visitor.value(tuple, mode);
  }

  /** With one mode, the tuple does not name it. Only what a node wrote on purpose is read from inside a subgraph. */
  private readNamespaced(namespace: string[], payload: unknown, mode: Mode | undefined): void {
    const isState = namespace.length > 0 && isFields(payload) && !Array.isArray(payload);
    this.readPayload(payload, isState ? 'subgraph' : mode);
  }

  private readGraphMessage(message: Fields, metadata: Fields): void {
    const node = stringOf(metadata.langgraph_node);
    const isModel = metadata.ls_model_type !== undefined;
    if (typeof message.event === 'string') this.readModelEvent(message, stringOf(metadata.run_id), node);
    // Among v2 events, a graph's own chunks repeat the tokens that the model's events have given.
    else if (!(isModel && this.streamedCalls))
      this.readSourced(message, { key: metadata, node, isModel, tags: metadata.tags, metadata });
  }

  private readModelEvent(event: Fields, runId: string | undefined, node: string | undefined): void {
    // Events of a node's own messages, tool results among them, name the role only when they start.
    if (event.event === 'message-start') this.isInOthersMessage = event.role !== undefined && event.role !== 'ai';
    if (!this.isInOthersMessage) this.visitor.modelEvent(event, runId, node);
    if (event.event === 'message-finish') this.isInOthersMessage = false;
  }

  private readEvent(event: Fields, name: string, mode: Mode | undefined): void {
    const runId = stringOf(event.run_id);
    if (MODEL_EVENT.test(name)) this.readModelEvent(event, runId, stringOf(event.node ?? this.node));
    else if (name.startsWith('on_') && runId !== undefined) this.readRunEvent(event, name, runId);
    // The client of LangGraph's server gives its wire format as objects.
    else if (isMode(name.split(/[|/]/, 1)[0]) || (name === 'error' && 'data' in event))
      this.readNamed(name, event.data);
    else if (!name.startsWith('on_tool_')) this.visitor.value(event, mode);
  }

  private readRunEvent(event: Fields, name: string, id: string): void {
    const data = fieldsOf(event.data);
    const metadata = fieldsOf(event.metadata);
    const node = stringOf(metadata?.langgraph_node);
    const root = this.root?.id === id ? this.root : undefined;
    switch (name) {
      case 'on_chat_model_stream':
      case 'on_llm_stream':
        this.streamedCalls ??= new Set();
        this.streamedCalls.add(id);
        this.readSourced(data?.chunk, { key: id, node, isModel: true, tags: event.tags, metadata });
        return;
      case 'on_chat_model_end':
        this.streamedCalls ??= new Set();
        if (!this.streamedCalls.delete(id))
          this.readSourced(data?.output, { key: id, node, isModel: true, tags: event.tags, metadata });
        return;
      case 'on_chain_start': {
        // The application may have filtered the outermost run's events out.
        const isInner =
          node !== undefined || (Array.isArray(event.tags) && event.tags.some((tag) => INNER_RUN_TAG.test(tag)));
        if (!isInner) this.root ??= { id, hasStreamed: false };
        return;
      }
      case 'on_chain_stream':
        if (!root) return;
        root.hasStreamed = true;
        this.readPayload(data?.chunk, 'events');
        return;
      case 'on_chain_end':
        if (!root) return;
        this.root = undefined;
        if (!root.hasStreamed) this.readPlain(data?.output, 'events');
        return;
      case 'on_parser_stream':
        if (node === undefined) this.visitor.value(data?.chunk, 'parser');
        return;
      case 'on_custom_event':
        this.readPayload(event.data, 'custom');
    }
  }

  private readSourced(chunk: unknown, source: Source): void {
    // A text model's chunk is a string or a generation.
    const text = stringOf(chunk) ?? (isFields(chunk) && chunk.content === undefined ? stringOf(chunk.text) : undefined);
    const message = text === undefined ? isFields(chunk) && revived(chunk) : { type: 'ai', content: text };
    const role = message && roleOf(message);
    if (role) this.visitor.sourcedMessage(message, role, source);
  }
}

function isMode(value: unknown): value is string {
  return typeof value === 'string' && (CONTENT_MODES.has(value) || OTHER_MODES.has(value));
}

function isNamespace(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((part) => typeof part === 'string');
}

function isChatEvent(chunk: Fields): boolean {
  switch (chunk.type) {
    case 'text':
    case 'reasoning':
      return typeof chunk.text === 'string';
    case 'tool':
      return typeof chunk.name === 'string';
    case 'start':
      return 'requestId' in chunk;
    case 'end':
      return 'status' in chunk;
    case 'error':
      return chunk.code === 'failed' || chunk.code === 'cut_short' || chunk.code === 'unsupported';
    default:
      return false;
  }
}
