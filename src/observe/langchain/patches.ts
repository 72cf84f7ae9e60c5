import { guarded, warnOnce } from '../../emit/diagnostics.ts';
import type { Fields } from '../../fields.ts';
import type { Patcher, Wrap } from '../patcher.ts';
import { sequenceBatch, stepBatch } from './batches.ts';
import { Discovery, onConstruction } from './discovery.ts';
import { callingWithConfig } from './model-runnables.ts';
import { Models } from './models.ts';
import { type Classes, classesOf } from './modules.ts';
import { retrying } from './retries.ts';
import { discoverVectorStore, retrieverInvoke } from './retrieval.ts';
import { announcingCall, announcingEnd, announcingToken } from './run-managers.ts';
import { transforming } from './runnables.ts';
import { cancelling, gettingReader, iterating, opening, pipingThrough, pipingTo, teeing } from './streams.ts';
import { toolCall } from './tools.ts';

/** A class, one of its methods, and what wraps that. Only some versions have an optional one. */
type Patch = [className: keyof Classes, method: string, wrap: Wrap, presence?: 'optional'];

/** Core's runnables that do their work in an `invoke` or a `_streamIterator` of their own. */
const COMPOSITES = [
  'RunnableSequence',
  'RunnableMap',
  'RunnableAssign',
  'RunnableBranch',
  'RunnableWithFallbacks',
  'RunnableLambda',
] as const;
const OWN_STREAM = ['RunnableLambda', 'RunnableMap', 'RunnableAssign', 'RunnablePick'] as const;

/** docs/architecture.md says what each is for. */
function patchesOf(classes: Classes, patcher: Patcher, discovery: Discovery, seesReads: boolean): Patch[] {
  const models = new Models(classes, patcher);
  const hasRetries = 'callWithRetries' in (classes.AsyncCaller?.prototype ?? {});
  const stream = seesReads ? opening(discovery.runnable, false) : discovery.before;
  return [
    ['IterableReadableStream', 'getReader', gettingReader],
    ['IterableReadableStream', 'values', iterating, 'optional'],
    ['IterableReadableStream', 'cancel', cancelling, 'optional'],
    ['IterableReadableStream', 'tee', teeing, 'optional'],
    ['IterableReadableStream', 'pipeTo', pipingTo, 'optional'],
    ['IterableReadableStream', 'pipeThrough', pipingThrough, 'optional'],
    ['Runnable', 'stream', stream],
    ...OWN_STREAM.map((name): Patch => [name, 'stream', stream, 'optional']),
    ['Runnable', 'streamEvents', seesReads ? opening(discovery.runnable, true) : discovery.before],
    ['Runnable', 'transform', discovery.before],
    ['Runnable', 'batch', stepBatch],
    ['Runnable', '_callWithConfig', callingWithConfig],
    ['Runnable', '_transformStreamWithConfig', transforming],
    ['RunnableSequence', 'batch', sequenceBatch],
    ['BaseChatModel', 'generate', models.generate],
    ['BaseChatModel', '_streamIterator', models.streamIterator],
    ['BaseChatModel', 'streamEvents', models.streamEvents, 'optional'],
    ['BaseLLM', 'generate', models.generate],
    ['BaseLLM', '_streamIterator', models.streamIterator],
    ['CallbackManager', 'handleChatModelStart', announcingCall],
    ['CallbackManager', 'handleLLMStart', announcingCall],
    ['CallbackManagerForLLMRun', 'handleLLMNewToken', announcingToken],
    ['CallbackManagerForLLMRun', 'handleLLMEnd', announcingEnd],
    ['StructuredTool', 'call', toolCall],
    ['BaseRetriever', 'invoke', retrieverInvoke(patcher)],
    hasRetries ? ['AsyncCaller', 'callWithRetries', retrying(1)] : ['AsyncCaller', 'call', retrying(0)],
  ];
}

/** Patches one copy of LangChain. What has moved is reported, and the rest works. */
export function patchLangChain(modules: readonly object[], patcher: Patcher): void {
  const classes = classesOf(modules);
  const { Runnable, VectorStore, IterableReadableStream } = classes;
  const discovery = new Discovery(classes, patcher);
  const prototypeOf = (name: keyof Classes): Fields | undefined =>
    (classes[name] as { prototype?: Fields } | undefined)?.prototype;

  for (const [name, method, wrap, presence] of patchesOf(
    classes,
    patcher,
    discovery,
    IterableReadableStream !== undefined,
  )) {
    const prototype = prototypeOf(name);
    // A method that only some versions override is patched already where it is inherited from one of LangChain's classes.
    const isInherited = presence && name !== 'IterableReadableStream' && !Object.hasOwn(prototype ?? {}, method);
    const isPatched = isInherited || guarded('patching LangChain', () => patcher.method(prototype, method, wrap));
    if (!isPatched && !presence) warnOnce(`this LangChain has no ${name}.${method}; what we learn from it is left out`);
  }
  guarded('patching LangChain', () => {
    for (const prototype of COMPOSITES.map(prototypeOf)) if (prototype) discovery.runnableClass(prototype);
    if (Runnable) onConstruction(patcher, Runnable.prototype, discovery.runnable);
    if (!VectorStore) return;
    discoverVectorStore(VectorStore.prototype, patcher);
    onConstruction(patcher, VectorStore.prototype, (store) => discoverVectorStore(store, patcher));
  });
}
