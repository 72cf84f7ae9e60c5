import { IO_KINDS, type IoKind } from '../attributes.ts';
import { guarded } from '../emit/diagnostics.ts';
import { isAsyncIterable } from '../fields.ts';
import { followCall } from '../observe/follow.ts';
import { readUsage } from '../observe/langchain/decode/read-usage.ts';
import { retrievedTexts } from '../observe/langchain/prompt/retrieved-texts.ts';
import { noteRetrieved } from '../observe/langchain/retrieval-results.ts';
import { activeContext, type Scope } from '../observe/scope.ts';
import { startRun } from '../observe/start-run.ts';
import { ioFacts, type RunStart } from '../record/runs.ts';
import type { Usage } from '../record/usage.ts';

export interface PauseOptions<Result> {
  /** Default `other`. What a `retrieval` returns is looked for in later prompts. */
  kind?: IoKind | undefined;
  /** For a raw call to a model: the GenAI convention's name for its provider. Default: whose API its request goes to. */
  provider?: string | undefined;
  /** For a raw call to a model: the model that it asks for. */
  model?: string | undefined;
  /** The provider's own counts: ours, LangChain's `usage_metadata`, or OpenAI's or Anthropic's `usage`. */
  usage?: ((result: Result) => Usage | object | null | undefined) | undefined;
}

const OPERATIONS: Partial<Record<IoKind, string>> = { chat: 'chat', embedding: 'embeddings' };
const streams = new WeakMap<object, RunStart>();

/** Traces IO that LangChain does not know of, so that its time is billed to neither the framework nor the app. */
export async function pauseIO<Result>(
  name: string,
  action: () => Result | PromiseLike<Result>,
  { kind = 'other', provider, model, usage }: PauseOptions<Result> = {},
): Promise<Result> {
  const facts = { ...ioFacts(name, IO_KINDS.includes(kind) ? kind : 'other'), isPause: true };
  const scope = guarded('starting a pause', () =>
    startRun(facts, { context: activeContext(), details: { provider, model } }),
  );
  return followPause(scope, action, (result) => {
    const { request, run } = scope ?? {};
    if (!request || !run) return;
    const { record } = request;
    noteRetrieved(scope, result);
    if (isAsyncIterable(result)) streams.set(result, facts);
    if (kind === 'chat' && isAsyncIterable(result)) record.runGave(run.id, { relay: 'as it came' });
    // A pause around a traced call is not a second call.
    if (run.details.countedElsewhere || run.children.some(({ kind }) => kind === 'model')) return;
    if (kind === 'chat' && !isAsyncIterable(result)) {
      const [reply] = retrievedTexts(result).sort((a, b) => b.length - a.length);
      if (reply) record.runWrote(run.id, 'canned', reply);
    }
    const counts = guarded('usage', () => readUsage(usage?.(result as Result)));
    const isCall = counts ?? provider ?? model ?? run.details.endpoint;
    if (isCall) record.runDescribed(run.id, { usage: counts, operation: OPERATIONS[kind] });
  });
}

/** The pause whose result this stream was. */
export function pauseThatGave(stream: object): RunStart | undefined {
  return streams.get(stream);
}

export function followPause<Result>(
  scope: Scope | undefined,
  action: () => Result,
  onResult?: (result: unknown) => void,
): Result {
  if (!scope) return action();
  const start = (): Result => {
    const value = action();
    // A query builder starts its work in `then`, which must happen in scope and once.
    return (
      typeof (value as PromiseLike<unknown> | undefined)?.then === 'function' ? Promise.resolve(value) : value
    ) as Result;
  };
  return followCall(scope, start, onResult);
}
