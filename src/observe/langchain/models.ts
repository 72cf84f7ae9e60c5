import type { Context } from '@opentelemetry/api';
import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf, isFields, stringOf } from '../../fields.ts';
import { COMPLETED } from '../../record/runs.ts';
import { followCall } from '../follow.ts';
import { FollowedStream, isGenerator, type Step } from '../followed-stream.ts';
import { hiddenField } from '../hidden-field.ts';
import { errorOutcome } from '../outcome.ts';
import type { Method, Patcher, Wrap } from '../patcher.ts';
import { activeContext, activeScope, type Scope } from '../scope.ts';
import { copyMetadata } from './copy-metadata.ts';
import type { ModelRequest } from './decode/read-request.ts';
import { callIn, ModelCall } from './model-call.ts';
import type { Classes } from './modules.ts';
import { className, givenName, handBack, signalOf, startRunnable } from './start.ts';
import { EventCall, StreamedCall } from './streamed-call.ts';

type Model = Fields & Record<'getLsParams' | 'invocationParams', Method>;

/** A call of `model` whose parameters LangChain is about to work out. Asking the model again would double that work. */
interface Preparing extends ModelRequest {
  model: Model;
  calls: ModelCall[];
  isBusy: boolean;
}

/** The model whose own `streamEvents()` is being called. */
let openingEvents: { model: Model; config: Fields | undefined } | undefined;

/** Sees the calls of one copy of LangChain's chat and text models. */
export class Models {
  private readonly classes: Classes;
  private readonly patcher: Patcher;
  private readonly known = new WeakSet<object>();
  /** By the scope that the model works in. */
  private readonly preparing = hiddenField<Preparing | undefined>();

  constructor(classes: Classes, patcher: Patcher) {
    this.classes = classes;
    this.patcher = patcher;
  }

  readonly generate: Wrap = (original) => {
    const models = this;
    return function (this: Model, ...args) {
      const [prompts, options] = args;
      const config = Array.isArray(options) ? undefined : fieldsOf(options);
      const calls = guarded('starting a run', () => models.start(this, prompts, config, activeContext())) ?? [];
      const [first, ...others] = calls;
      const signal = signalOf(config) ?? signalOf(models.implicitConfig());
      const succeed = (result: unknown): void => {
        const { generations, llmOutput } = result as { generations: unknown[][]; llmOutput: unknown };
        for (const [index, call] of calls.entries()) {
          const generation = fieldsOf(generations[index]?.[0]);
          generatedInBatch(call, generation, llmOutput, index, calls.length);
          handBack(call.scope, generation?.message ?? generation?.text);
          if (index > 0) call.scope.end(COMPLETED);
        }
      };
      // Several prompts are several runs in one context, whose chunks cannot be told apart.
      if (first && others.length > 0) first.isFollowed = true;
      const result = followCall(first?.scope, () => original.apply(this, args), succeed, signal);
      if (others.length === 0) return result;
      return result.catch((error: unknown) => {
        for (const { scope } of others) scope.end(errorOutcome(error, signal));
        throw error;
      });
    };
  };

  readonly streamIterator: Wrap = (original) => {
    const models = this;
    return function (this: Model, ...args) {
      const chunks = original.apply(this, args);
      // A model that cannot stream yields the result of `invoke`, which is seen there.
      if (this.disableStreaming || !models.streams(this)) return chunks;
      const config = fieldsOf(args[1]);
      const start = (context: Context): ModelCall | undefined =>
        models.start(this, [models.promptOf(this, args[0])], config, context, models.isWhole(this))[0];
      return new StreamedCall(chunks, signalOf(config), start, models.isChat(this));
    };
  };

  /** A chat model's own `streamEvents()`, with no version, goes straight to the provider. */
  readonly streamEvents: Wrap = (original) => {
    const models = this;
    return function (this: Model, ...args) {
      const config = fieldsOf(args[1]);
      if (config?.version === 'v1' || config?.version === 'v2') return original.apply(this, args);
      guarded('patching a class', () => models.discover(this));
      openingEvents = { model: this, config };
      try {
        return original.apply(this, args);
      } finally {
        openingEvents = undefined;
      }
    };
  };

  private start(
    model: Model,
    prompts: unknown[],
    config: Fields | undefined,
    context: Context,
    isStreamed = false,
  ): ModelCall[] {
    this.discover(model);
    const isChat = this.isChat(model);
    const implicit = this.implicitConfig();
    const settings = implicit ? inherited(config, implicit) : config;
    const facts = { kind: 'model', name: givenName(config, context) ?? className(model) } as const;
    const details = { operation: isChat ? 'chat' : 'text_completion' };
    const metadata = model.metadata
      ? { ...fieldsOf(settings?.metadata), ...model.metadata }
      : fieldsOf(settings?.metadata);
    const calls: ModelCall[] = [];
    // ChatOpenAI's `withConfig` keeps tags as default options, which only its `invoke` passes on.
    const tags = [model.tags, fieldsOf(model.defaultOptions)?.tags].flatMap((given) => given ?? []);
    for (const prompt of prompts) {
      const scope = startRunnable(facts, isStreamed ? model : undefined, settings, { context, details });
      // A copy, since the application may add to its list while the call runs.
      const start = { prompt: Array.isArray(prompt) ? [...prompt] : [prompt], metadata, tags };
      if (!scope?.request) continue;
      copyMetadata(scope.request, model.metadata);
      calls.push(new ModelCall(scope, scope.request, start));
    }
    const family = Array.isArray(model.lc_namespace) ? stringOf(model.lc_namespace.at(-1)) : undefined;
    // ChatOpenAI keeps what was bound to it to itself.
    const outputFormat =
      config?.ls_structured_output_format ?? fieldsOf(model.defaultOptions)?.ls_structured_output_format;
    const preparing = {
      model,
      calls,
      isBusy: false,
      lsParams: undefined,
      params: undefined,
      family,
      outputFormat,
      boundTools: config?.tools,
    };
    if (calls[0]) this.preparing.set(calls[0].scope, preparing);
    return calls;
  }

  /** Patches the methods that each adapter has its own of. */
  private discover(model: Model): void {
    const identity = Object.hasOwn(model, '_streamResponseChunks') ? model : Object.getPrototypeOf(model);
    if (this.known.has(identity)) return;
    this.known.add(identity);
    const { patcher } = this;
    patcher.inherited(model, 'getLsParams', this.capturing('lsParams'));
    patcher.inherited(model, 'invocationParams', this.capturing('params'));
    patcher.inherited(model, '_streamChatModelEvents', this.followEvents);
    // LangChain knows a model that cannot stream by this being the base class's.
    if (this.streams(model)) patcher.inherited(model, '_streamResponseChunks', followGenerations);
    // ChatOpenAI leaves the work to one of two models that it holds.
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(model))) {
      if (isFields(value) && this.isChat(value)) this.discover(value as Model);
    }
  }

  private capturing(what: 'lsParams' | 'params'): Wrap {
    const models = this;
    return (original) =>
      function (this: Model, ...args) {
        const scope = activeScope();
        const preparing = scope && models.preparing.get(scope);
        // One of the two methods may call the other, or its base class's.
        if (!preparing || preparing.model !== this || preparing.isBusy) return original.apply(this, args);
        preparing.isBusy = true;
        try {
          preparing[what] = original.apply(this, args);
        } finally {
          preparing.isBusy = false;
        }
        // A cache asks for the parameters first, without the call's options.
        if (what === 'params' && (preparing.lsParams || !models.isChat(this))) models.prepared(scope, preparing);
        return preparing[what];
      };
  }

  private prepared(scope: Scope, preparing: Preparing): void {
    this.preparing.set(scope, undefined);
    for (const call of preparing.calls) guarded("reading a model's parameters", () => call.requested(preparing));
  }

  private readonly followEvents: Wrap = (original) => {
    const models = this;
    return function (this: Model, ...args) {
      const opening = openingEvents;
      openingEvents = undefined;
      const events = original.apply(this, args);
      if (!isGenerator(events)) return events;
      if (opening?.model !== this) return followed(events, (call, event) => call.event(event));
      return new EventCall(events, signalOf(args[1]), (context) => {
        const [call] = models.start(this, [args[0]], opening.config, context);
        const preparing = call && models.preparing.get(call.scope);
        if (call && preparing) {
          models.prepared(call.scope, {
            ...preparing,
            lsParams: this.getLsParams(args[1]),
            params: this.invocationParams(args[1]),
          });
        }
        return call;
      });
    };
  };

  private promptOf(model: Model, input: unknown): unknown {
    // Reading a list as it is spares converting it twice.
    if (this.isChat(model) && Array.isArray(input) && input.every((item) => isFields(item) && item.lc_serializable))
      return input;
    const value = (model.constructor as unknown as Record<string, Method>)._convertInputToPromptValue?.(input);
    return this.isChat(model) ? value.toChatMessages() : value.toString();
  }

  private implicitConfig(): Fields | undefined {
    return fieldsOf(this.classes.AsyncLocalStorageProviderSingleton?.getRunnableConfig());
  }

  private isChat(model: object): boolean {
    const { BaseChatModel } = this.classes;
    return BaseChatModel !== undefined && model instanceof BaseChatModel;
  }

  /** Whether its `stream` gives just the chunks that its base class yields. */
  private isWhole(model: Model): boolean {
    return model._streamIterator === this.classes.BaseChatModel?.prototype._streamIterator;
  }

  private streams(model: Model): boolean {
    const Base = this.isChat(model) ? this.classes.BaseChatModel : this.classes.BaseLLM;
    return model._streamResponseChunks !== Base?.prototype._streamResponseChunks;
  }
}

/** What a call inside a node takes from the node, where the application passes it no config. */
function inherited(config: Fields | undefined, implicit: Fields): Fields {
  return {
    tags: config?.tags ?? implicit.tags,
    metadata: config?.metadata ?? implicit.metadata,
    configurable: config?.configurable ?? implicit.configurable,
    signal: config?.signal ?? implicit.signal,
    runName: config?.runName,
  };
}

/** A text model reports one count for a whole batch, which goes on the first call. A chat model reports each call's own. */
function generatedInBatch(
  call: ModelCall,
  generation: Fields | undefined,
  llmOutput: unknown,
  index: number,
  size: number,
): void {
  const isShared = size > 1 && generation?.message === undefined;
  if (isShared && index > 0 && fieldsOf(llmOutput)?.tokenUsage) call.countedByAnother();
  call.generated(generation, size === 1 || (isShared && index === 0) ? llmOutput : undefined);
}

const followGenerations: Wrap = (original) =>
  function (...args) {
    const generations = original.apply(this, args);
    if (!isGenerator(generations)) return generations;
    const call = callIn(activeScope());
    if (call?.isFollowed && call.awaitsToken) return new FirstToken(generations, call);
    return followed(generations, (call, generation) => call.generation(generation as Fields));
  };

/** Follows the stream of the active call, unless another method that it passes through is doing so. */
function followed(stream: AsyncGenerator, read: (call: ModelCall, piece: unknown) => void): AsyncGenerator {
  const call = callIn(activeScope());
  return !call || call.isFollowed ? stream : new Pieces(stream, call, read);
}

/** A provider's stream that LangChain itself reads to the end. */
class Pieces extends FollowedStream {
  private readonly call: ModelCall;
  private readonly read: (call: ModelCall, piece: unknown) => void;

  constructor(source: AsyncGenerator, call: ModelCall, read: Pieces['read']) {
    super(source);
    this.call = call;
    this.read = read;
    call.isFollowed = true;
    call.isStreamed = true;
  }

  next(value?: unknown): Promise<Step> {
    return this.watch(this.source.next(value));
  }

  protected yielded(piece: unknown): void {
    this.read(this.call, piece);
  }

  /** An adapter may try again with a new stream. */
  protected failed(): void {
    this.call.isFollowed = false;
  }

  protected finished(): void {}
  protected left(): void {}
}

/** Where the messages are followed further out, only the first token's own text is wanted from here. */
class FirstToken extends FollowedStream {
  private readonly call: ModelCall;

  constructor(source: AsyncGenerator, call: ModelCall) {
    super(source);
    this.call = call;
  }

  next(value?: unknown): Promise<Step> {
    const step = this.source.next(value);
    return this.call.awaitsToken ? this.watch(step) : step;
  }

  protected yielded(generation: unknown): void {
    this.call.token(fieldsOf(generation)?.text);
  }

  protected failed(): void {}
  protected finished(): void {}
  protected left(): void {}
}
