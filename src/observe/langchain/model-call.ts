import { asks, guarded, reportFault } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf, isFields, stringOf } from '../../fields.ts';
import type { RequestRecord } from '../../record/request-record.ts';
import { nodeOf, type RunDetails } from '../../record/runs.ts';
import type { MessageSink } from '../../record/text/transcript.ts';
import { hasVisibleText } from '../../record/text/visible.ts';
import type { Usage } from '../../record/usage.ts';
import { consentFor, type HandlerConsent } from '../consent.ts';
import type { LiveRequest } from '../live-request.ts';
import type { Scope } from '../scope.ts';
import { matchesCall } from '../selector.ts';
import { quirksOf } from './decode/quirks.ts';
import { readMessage, readModelEvent } from './decode/read-message.ts';
import { isFromCache, ReplyReader } from './decode/read-reply.ts';
import { adapterName, type ModelRequest, readRequest, toolsIn } from './decode/read-request.ts';
import { type Notes, notesOf, tagsOf } from './notes.ts';
import { contentAttributes } from './prompt/content.ts';
import { measureCall } from './prompt/measure-call.ts';
import { isProviderTool } from './prompt/tally-tools.ts';
import { longestStrings, ReplyCopy } from './reply-copy.ts';

const UNSTREAMED_TAGS = ['nostream', 'langsmith:nostream'];
/** The nodes in which `createAgent` and `createReactAgent` call their model. */
const AGENT_NODES: readonly unknown[] = ['model_request', 'agent'];

export function isUnstreamed(tags: readonly string[]): boolean {
  return tags.some((tag) => UNSTREAMED_TAGS.includes(tag));
}

export interface CallStart {
  /** Messages, or a text model's one string. Undefined where it has another shape. */
  prompt: readonly unknown[] | undefined;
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
  isStreamed = false;
  /** The handlers that were given this call. */
  readonly handlers: HandlerConsent[] = [];

  /** Let go of when the call ends. */
  private live: { request: LiveRequest; record: RequestRecord; start: CallStart; retrievals: number } | undefined;
  private modelRequest: ModelRequest | undefined;
  private readonly reply = new ReplyReader();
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
    this.reply.quirks = quirksOf(adapterName(modelRequest));
    const details = readRequest(modelRequest);
    details.agent = stringOf(live.start.metadata?.lc_agent_name);
    details.inAgent = AGENT_NODES.includes(live.start.metadata?.langgraph_node);
    live.record.runDescribed(scope.id, details);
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
    this.reply.metadata(generation.generationInfo);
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
    this.reply.chunk(chunk);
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
    this.reply.event(event);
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
    this.reply.whole(message, generation.generationInfo, llmOutput);

    const cached = isFromCache(generation);
    const usage = this.usage(message.usage_metadata, fieldsOf(llmOutput)?.tokenUsage);
    // Gemini's adapter adds the cached count up over chunks; without the chunks the true one is unknown.
    if (usage && this.bareTokens > 1) usage.cacheRead = undefined;
    this.describeResult(cached ? { cached } : { usage });
  }

  /** The result of a model that gives no message, such as a decision model. */
  decided(output: unknown): void {
    this.reply.metadata(output);
    this.describeResult({ usage: this.usage(fieldsOf(output)?.usage_metadata) });
  }

  /** Another call of its batch reports the tokens of them all. */
  countedByAnother(): void {
    this.describeResult({ countedElsewhere: true });
  }

  /** Its stream has ended, and there will be no whole reply. */
  streamed(): void {
    if (!this.result) this.describeResult({ usage: this.usage() });
  }

  private usage(...stated: unknown[]): Usage | undefined {
    const ranOne = this.live?.record.run(this.scope.id).said?.calledServerTool;
    const hasProviderTools = ranOne || toolsIn(this.modelRequest?.params)?.some(isProviderTool) === true;
    return this.reply.usage(stated, hasProviderTools);
  }

  private describeResult(details: RunDetails): void {
    const record = this.live?.record;
    if (this.reply.hasFailed) record?.runDescribed(this.scope.id, { failedQuietly: true });
    // A model that wraps another passes that one's usage on.
    if (record && !record.run(this.scope.id).details.countedElsewhere) record.runDescribed(this.scope.id, details);
  }

  private link(message: Fields): void {
    const calls = this.live?.request.calls;
    calls?.set(message, this.scope.id);
    if (typeof message.id === 'string') calls?.set(message.id, this.scope.id);
    this.reply.opening(message);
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
      unstreamed: isUnstreamed(tags),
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
    const { details, outcome, firstChunk } = record.run(scope.id);
    const { model, id, finishReason } = this.reply;
    record.runDescribed(scope.id, {
      streamed: this.isStreamed || firstChunk !== undefined,
      responseModel: model || undefined,
      responseId: id || undefined,
      finishReasons: finishReason === undefined ? undefined : [finishReason],
    });
    const json = copy?.json();
    if (json) {
      record.runDescribed(scope.id, { jsonKeys: Object.keys(json) });
      for (const text of longestStrings(json)) record.runWrote(scope.id, 'field', text);
    }

    const { prompt } = start;
    if (!prompt) return;
    // A cached call sent no prompt.
    if (request.needsTokens && !details.cached && !details.countedElsewhere) {
      const target = {
        model: details.model,
        provider: modelRequest && adapterName(modelRequest),
        params: modelRequest?.params,
        boundTools: modelRequest?.boundTools,
      };
      record.runDescribed(scope.id, measureCall(prompt, target, request, retrievals, record.run(scope.id)));
    }
    if (copy?.consent.captureContent) {
      const message = this.result ?? (outcome?.status === 'completed' ? copy.message() : undefined);
      const reply = message && { message, finishReason };
      const content = guarded('redact', () => contentAttributes(prompt, reply, copy.consent.redact));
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
