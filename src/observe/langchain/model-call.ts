import { asks, guarded, reportFault } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf, isFields, stringOf } from '../../fields.ts';
import type { RequestRecord } from '../../record/request-record.ts';
import { nodeOf, type RunDetails } from '../../record/runs.ts';
import type { MessageSink } from '../../record/text/transcript.ts';
import { hasVisibleText } from '../../record/text/visible.ts';
import { consentFor, type HandlerConsent } from '../consent.ts';
import type { LiveRequest } from '../live-request.ts';
import type { Scope } from '../scope.ts';
import { matchesCall } from '../selector.ts';
import { readMessage, readModelEvent } from './decode/read-message.ts';
import { isFromCache, type ReplyFacts, readReplyMetadata, responseIdOf } from './decode/read-reply.ts';
import { adapterName, type ModelRequest, readRequest } from './decode/read-request.ts';
import { readUsage, StreamedUsage } from './decode/read-usage.ts';
import { type Notes, notesOf, tagsOf } from './notes.ts';
import { contentAttributes } from './prompt/content.ts';
import { measureCall } from './prompt/measure-call.ts';
import { ReplyCopy } from './reply-copy.ts';

const UNSTREAMED_TAGS = ['nostream', 'langsmith:nostream'];

export interface CallStart {
  /** Messages, or a text model's one string. */
  prompt: readonly unknown[];
  metadata: Fields | undefined;
  /** The model's own tags. */
  tags: unknown;
}

/** The call that a scope is, or is inside. */
export function callIn(scope: Scope | undefined): ModelCall | undefined {
  return notesOf(scope)?.call as ModelCall | undefined;
}

/** Tells the record about one call to a chat or text model, whether the patches or a handler saw it. */
export class ModelCall {
  readonly scope: Scope;
  /** Something is reading its chunks already. */
  isFollowed = false;
  /** The handlers that were given this call. */
  readonly handlers: HandlerConsent[] = [];

  /** Let go of when the call ends. */
  private live: { request: LiveRequest; record: RequestRecord; start: CallStart; retrievals: number } | undefined;
  private modelRequest: ModelRequest | undefined;
  private readonly reply: ReplyFacts = {};
  private usage: StreamedUsage | undefined;
  private result: Fields | undefined;
  private copy: ReplyCopy | undefined;
  private isWeighed = false;
  private chunks = 0;
  private bareTokens = 0;
  private hasToken = false;
  private hasLinkedText = false;

  constructor(scope: Scope, request: LiveRequest, start: CallStart) {
    this.scope = scope;
    this.live = { request, record: request.record, start, retrievals: request.retrieved?.count ?? 0 };
    (notesOf(scope) as Notes).call = this;
    scope.onEnd(() => this.ended());
  }

  get awaitsToken(): boolean {
    return !this.hasToken;
  }

  requested(modelRequest: ModelRequest): void {
    const { live, scope } = this;
    if (!live || this.modelRequest) return;
    this.modelRequest = modelRequest;
    live.record.runDescribed(scope.id, {
      ...readRequest(modelRequest),
      agent: stringOf(live.start.metadata?.lc_agent_name),
    });
    scope.startSpan();
    if (!live.request.isMeasured) this.live = undefined;
  }

  /** LangChain has given it a run id, which it does where the application has callbacks or streams events. */
  linkRunId(runId: string): void {
    this.live?.request.calls.set(runId, this.scope.id);
    this.live?.request.calls.set(`run-${runId}`, this.scope.id);
  }

  /** What other tools call a token: it may hold reasoning or a tool's arguments. */
  token(token: unknown): void {
    if (this.hasToken) return;
    this.hasToken = true;
    this.live?.record.tokenCame(this.scope.id, !hasVisibleText(stringOf(token) ?? ''));
  }

  /** A `GenerationChunk`, with a message if the model is a chat model. */
  generation(generation: Fields): void {
    this.token(generation.text);
    readReplyMetadata(generation.generationInfo, this.reply);
    this.chunk(generation.message ?? generation.text);
  }

  /** A token callback. A cache, and some adapters, pass a whole reply as one token with no chunk. */
  announced(token: unknown, generation: unknown): void {
    this.token(token);
    if (isFields(generation)) this.generation(generation);
    else this.write(stringOf(token) ?? '', readText, ++this.bareTokens > 1);
  }

  /** A message chunk, or a text model's string. */
  chunk(chunk: unknown): void {
    const { live } = this;
    if (!live) return;
    if (!isFields(chunk)) {
      this.write(stringOf(chunk) ?? '', readText, true);
      return;
    }
    this.write(chunk, readMessage, true);
    this.readEnvelope(chunk.response_metadata, chunk.usage_metadata);
    if (this.chunks++ > 0 && this.hasLinkedText) return;
    // These lead from what the application is handed to this call. A stream's first chunks may be dropped on the way.
    this.link(chunk);
    this.hasLinkedText = live.record.run(this.scope.id).said?.rawHead !== '' || this.chunks > 8;
  }

  /** An event of the content-block protocol. */
  event(event: unknown): void {
    if (!isFields(event)) return;
    this.write(event, readModelEvent, true);
    if (event.event === 'message-start') this.link(event);
    if (!isFields(event.usage)) return;
    this.usage = new StreamedUsage();
    this.usage.add(event.usage);
  }

  /** The whole reply. `llmOutput` is that of LangChain's result. */
  generated(generation: unknown, llmOutput: unknown): void {
    const { live, scope } = this;
    if (!live || this.result || !isFields(generation)) return;
    const message = fieldsOf(generation.message) ?? { role: 'assistant', content: generation.text };
    const { said, firstChunk } = live.record.run(scope.id);
    this.result = message;
    this.link(message);
    if (said?.rawLength === 0 && (!firstChunk || this.bareTokens > 0)) this.write(message, readMessage, false);
    else if (!said?.calledTool) this.write({ tool_calls: message.tool_calls }, readMessage, false);
    // LangChain joins the strings of a stream's metadata, so what the chunks said stands.
    const streamed = { ...this.reply };
    for (const metadata of [llmOutput, generation.generationInfo, message.response_metadata])
      readReplyMetadata(metadata, this.reply);
    Object.assign(this.reply, streamed);

    const cached = isFromCache(generation);
    const usage =
      this.usage?.total() ?? readUsage(message.usage_metadata) ?? readUsage(fieldsOf(llmOutput)?.tokenUsage);
    // Gemini's adapter adds the cached count up over chunks; without the chunks the true one is unknown.
    if (usage && this.bareTokens > 1) usage.cacheRead = undefined;
    this.describeUsage(cached ? { cached } : { usage });
  }

  /** Another call of its batch reports the tokens of them all. */
  countedByAnother(): void {
    this.describeUsage({ countedElsewhere: true });
  }

  /** Its stream has ended, and there will be no whole reply. */
  streamed(): void {
    if (!this.result) this.describeUsage({ usage: this.usage?.total() });
  }

  private describeUsage(details: RunDetails): void {
    const record = this.live?.record;
    // A model that wraps another passes that one's usage on.
    if (record && !record.run(this.scope.id).details.countedElsewhere) record.runDescribed(this.scope.id, details);
  }

  private readEnvelope(metadata: unknown, usage: unknown): void {
    readReplyMetadata(metadata, this.reply);
    if (!isFields(usage)) return;
    this.usage ??= new StreamedUsage();
    this.usage.add(usage);
  }

  private link(message: Fields): void {
    const calls = this.live?.request.calls;
    calls?.set(message, this.scope.id);
    if (typeof message.id === 'string') calls?.set(message.id, this.scope.id);
    this.reply.responseId ??= responseIdOf(message);
  }

  private write<Piece>(piece: Piece, read: (piece: Piece, sink: MessageSink) => void, isChunk: boolean): void {
    const { live, scope } = this;
    if (!live) return;
    try {
      if (!this.isWeighed) this.weigh();
      live.record.modelWrote(scope.id, piece, read, isChunk);
      if (this.copy?.isWanted) read(piece, this.copy);
    } catch (error) {
      reportFault("reading a model's chunk", error);
    }
  }

  /** Asks the application's options about this call. By now any handler has added its own. */
  private weigh(): void {
    const { live, scope } = this;
    if (!live || this.isWeighed) return;
    this.isWeighed = true;
    const { request, record, start } = live;
    const run = record.run(scope.id);
    const tags = Array.isArray(start.tags) && start.tags.length > 0 ? [...tagsOf(scope), ...start.tags] : tagsOf(scope);
    const { answerFrom } = request.options;
    const { model, provider, agent } = run.details;
    const selects = (): boolean => {
      const metadata = { ...start.metadata, ...this.modelRequest?.lsParams };
      const info = { runName: run.name, model, provider, node: nodeOf(run)?.name, agent, tags, metadata };
      return answerFrom !== undefined && matchesCall(answerFrom, run, info);
    };
    record.runDescribed(scope.id, {
      selected: answerFrom && asks('answerFrom', selects),
      unstreamed: tags.some((tag) => UNSTREAMED_TAGS.includes(tag)),
    });
    this.copy = new ReplyCopy(consentFor(scope, request, this.handlers), run.details.structured === true);
  }

  private ended(): void {
    this.weigh();
    const { live, scope, modelRequest, copy } = this;
    this.live = undefined;
    scope.startSpan();
    if (!live) return;
    const { request, record, start, retrievals } = live;
    const { details, outcome } = record.run(scope.id);
    record.runDescribed(scope.id, this.reply);
    for (const text of copy?.jsonStrings() ?? []) record.runWrote(scope.id, 'field', text);

    // A cached call sent no prompt.
    if (request.needsTokens && !details.cached && !details.countedElsewhere) {
      const target = {
        model: details.model,
        provider: modelRequest && adapterName(modelRequest),
        params: modelRequest?.params,
      };
      record.runDescribed(scope.id, measureCall(start.prompt, target, request, retrievals));
    }
    if (copy?.consent.captureContent) {
      const message = this.result ?? (outcome?.status === 'completed' ? copy.message() : undefined);
      const reply = message && { message, finishReason: this.reply.finishReasons?.[0] };
      const content = guarded('redact', () => contentAttributes(start.prompt, reply, copy.consent.redact));
      if (content) request.trace.add(scope.id, content);
    }
    this.modelRequest = undefined;
    this.result = undefined;
    this.copy = undefined;
  }
}

function readText(text: string, sink: MessageSink): void {
  sink.text(text);
}
