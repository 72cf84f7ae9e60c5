import { type Context, ROOT_CONTEXT } from '@opentelemetry/api';
import { guarded } from '../../emit/diagnostics.ts';
import { fieldsOf, stringOf } from '../../fields.ts';
import type { Instant } from '../../record/clock.ts';
import type { Endpoint } from '../../record/runs.ts';
import { followCall } from '../follow.ts';
import { ON_MODEL_REQUEST } from '../http/http-attempt.ts';
import type { Method, Wrap } from '../patcher.ts';
import { activeContext, type Scope, scopeOf, within } from '../scope.ts';
import { arrivals, openScopeIn, startChild } from '../start-run.ts';
import { readFailure } from './decode/read-failure.ts';
import { readUsage } from './decode/read-usage.ts';
import { embeddingRun } from './retrieval.ts';

/** An `Embeddings` has no base method to patch; its caller gives it away by what it first returns. */
const embedders = new WeakMap<object, string | undefined>();

/**
 * Watches the retries inside one call, and keeps each queued call in the context of the request that made it.
 * `callableAt` is where the function to call is among the arguments.
 */
export const retrying =
  (callableAt: number): Wrap =>
  (original) =>
    function (...args) {
      const callable: Method = args[callableAt];
      const call = (): Promise<unknown> => {
        args[callableAt] = attempted(callable, activeContext());
        return original.apply(this, args);
      };
      const context = activeContext();
      const around = openScopeIn(context);
      if (!around?.request || around.kind === 'model' || around.run?.facts.ioKind === 'embedding') return call();
      const startEmbedding = (from?: Instant): Scope | undefined => {
        const { facts, details } = embeddingRun(embedders.get(this));
        return guarded('starting a run', () => startChild(around, facts, { context, details, from }));
      };
      if (embedders.has(this)) return followCall(startEmbedding(), call);

      const from = around.request.record.now();
      let endpoint: Endpoint | undefined;
      const listening = context.setValue(ON_MODEL_REQUEST, (to: Endpoint) => {
        endpoint = to;
      });
      return within(listening, call).then((result) => {
        if (!guarded('reading a result', () => isEmbeddings(result))) return result;
        embedders.set(this, stringOf(fieldsOf(result)?.model));
        const scope = startEmbedding(from);
        scope?.request?.record.runDescribed(scope.id, { endpoint });
        return followCall(
          scope,
          () => result,
          () => addUsage(scope, result),
        );
      });
    };

function attempted(callable: Method, context: Context): Method {
  const scope = scopeOf(context);
  const arrival = arrivals.getStore();
  const { run, request, signal } = scope ?? {};
  const isEmbedding = run?.facts.ioKind === 'embedding';
  // What a model's caller does after its first request, such as fetching a tokenizer, is no attempt.
  const isCounted = isEmbedding || (run?.kind === 'model' && !run.attempts && !run.firstChunk);
  const inContext = (args: unknown[]): unknown =>
    context === ROOT_CONTEXT && activeContext() === context
      ? callable(...args)
      : within(context, () => callable(...args));
  const call = (args: unknown[]): unknown =>
    arrivals.getStore() === arrival ? inContext(args) : arrivals.run(arrival, inContext, args);
  if (!run || !request || !isCounted) return (...args) => call(args);

  const { record } = request;
  // One `embedDocuments` may make several requests. Only the first is counted in attempts.
  const isFirst = !run.attempts;
  return (...args) => {
    // LangChain still makes the next try after an abort, but nothing is sent.
    if (isFirst && !signal?.aborted) record.attemptBegan(run.id);
    const result = call(args);
    Promise.resolve(result).then(
      (value) => isEmbedding && addUsage(scope, value),
      (error) =>
        isFirst &&
        guarded('reading an error', () => signal?.aborted || record.attemptFailed(run.id, readFailure(error))),
    );
    return result;
  };
}

function isEmbeddings(result: unknown): boolean {
  const { data, embedding, embeddings } = fieldsOf(result) ?? {};
  const first = embedding ?? embeddings ?? (Array.isArray(data) ? fieldsOf(data[0])?.embedding : undefined);
  return typeof first === 'object' && first !== null;
}

function addUsage(scope: Scope | undefined, result: unknown): void {
  const { run, request } = scope ?? {};
  const input = guarded('reading a result', () => readUsage(fieldsOf(result)?.usage)?.input);
  if (run && input !== undefined)
    request?.record.runDescribed(run.id, { usage: { input: (run.details.usage?.input ?? 0) + input } });
}
