import { BaseCallbackHandler, type HandleLLMNewTokenCallbackFields } from '@langchain/core/callbacks/base';
import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf } from '../../fields.ts';
import type { Defaults } from '../../options.ts';
import { callbackRuns, type Start } from './callback-runs.ts';
import { MODEL_RUN_TYPE } from './model-runnables.ts';
import { checkCore } from './supported-core.ts';

type Id = string;
type Rest = [tags?: string[], metadata?: Fields, name?: string];

/** Traces the runs that it is passed to, with nothing patched. What callbacks do not show is left out. */
export class FirstTextHandler extends BaseCallbackHandler {
  name = 'first_text';
  // In LangChain's shared queue, a slow neighbour would delay our clock and mix up requests.
  override awaitHandlers = true;
  readonly options: Defaults;

  constructor(options: Defaults = {}) {
    super();
    this.options = options;
    checkCore();
  }

  override handleChatModelStart(
    llm: unknown,
    prompts: unknown[][],
    id: Id,
    parentId?: Id,
    extra?: Fields,
    ...rest: Rest
  ): void {
    this.start(llm, id, parentId, rest, (start) => callbackRuns.startModel(start, 'chat', prompts[0] ?? [], extra));
  }

  override handleLLMStart(llm: unknown, prompts: string[], id: Id, parentId?: Id, extra?: Fields, ...rest: Rest): void {
    this.start(llm, id, parentId, rest, (start) =>
      callbackRuns.startModel(start, 'text_completion', prompts.slice(0, 1), extra),
    );
  }

  // The typings of some versions give another order than the one in which LangChain passes these.
  override handleChainStart(chain: unknown, input: unknown, id: Id, ...more: unknown[]): void {
    const [parentId, tags, metadata, runType, name] = more as [Id?, string[]?, Fields?, string?, string?];
    this.start(chain, id, parentId, [tags, metadata, name], (start) =>
      runType === MODEL_RUN_TYPE
        ? callbackRuns.startModel(start, 'chat', undefined, undefined)
        : callbackRuns.startChain(start, input),
    );
  }

  override handleToolStart(
    tool: unknown,
    _input: string,
    id: Id,
    parentId?: Id,
    ...rest: [...Rest, callId?: string]
  ): void {
    const [tags, metadata, name, callId] = rest;
    this.start(tool, id, parentId, [tags, metadata, name], (start) => callbackRuns.startTool(start, callId));
  }

  override handleRetrieverStart(retriever: unknown, _query: string, id: Id, parentId?: Id, ...rest: Rest): void {
    this.start(retriever, id, parentId, rest, (start) => callbackRuns.startRetriever(start));
  }

  override handleLLMNewToken(
    token: string,
    _at: unknown,
    id: Id,
    _parentId?: Id,
    _tags?: string[],
    fields?: HandleLLMNewTokenCallbackFields,
  ): void {
    guarded("reading a model's chunk", () => callbackRuns.token(id, this, token, fields));
  }

  override handleChatModelStreamEvent(event: unknown, id: Id): void {
    guarded("reading a model's chunk", () => callbackRuns.event(id, this, event));
  }

  override handleLLMEnd = callbackRuns.succeed;
  override handleChainEnd = callbackRuns.succeed;
  override handleToolEnd = callbackRuns.succeed;
  override handleRetrieverEnd = callbackRuns.succeed;
  override handleLLMError = callbackRuns.fail;
  override handleChainError = callbackRuns.fail;
  override handleToolError = callbackRuns.fail;
  override handleRetrieverError = callbackRuns.fail;

  private start(
    serialized: unknown,
    id: Id,
    parentId: Id | undefined,
    rest: Rest,
    begin: (start: Start) => void,
  ): void {
    const [tags = [], metadata = {}, name] = rest;
    // Nothing of `serialized` but its class path is read: it holds secrets.
    const path = fieldsOf(serialized)?.id;
    const start = { handler: this, path: Array.isArray(path) ? path : [], id, parentId, name, tags, metadata };
    guarded('starting a run', () => begin(start));
  }
}
