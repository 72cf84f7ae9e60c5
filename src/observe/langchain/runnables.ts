import type { Context } from '@opentelemetry/api';
import { guarded, reportFault } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf } from '../../fields.ts';
import type { RunKind, RunStart } from '../../record/runs.ts';
import { followCall } from '../follow.ts';
import { isGenerator } from '../followed-stream.ts';
import type { Patcher, Wrap } from '../patcher.ts';
import { activeContext, type Scope, scopeOf } from '../scope.ts';
import { GraphRun, isEdge, nodeFacts } from './graphs.ts';
import { nodeReturned } from './returned.ts';
import { className, givenName, handBack, signalOf, startRunnable } from './start.ts';
import { StreamedStep, TransformingStep } from './streamed-step.ts';

/** Whose code a runnable is, by its `lc_namespace`. */
export function kindOf(namespace: readonly unknown[], isLambda: boolean): RunKind {
  const [library, folder] = namespace;
  if (library === 'langgraph' && folder === 'pregel') return 'graph';
  const isLangChains = library === 'langchain_core' || folder === 'output_parsers' || folder === 'prompts';
  return isLangChains && !isLambda ? 'plumbing' : 'code';
}

/** Undefined where the runnable needs no run of its own. */
function factsOf(runnable: Fields, config: Fields | undefined, context: Context): RunStart | undefined {
  const around = scopeOf(context);
  const namespace = Array.isArray(runnable.lc_namespace) ? runnable.lc_namespace : [];
  // One call may pass through two patched methods. LangGraph's own runnables are the parts of a node.
  if (around?.subject === runnable || (namespace[0] === 'langgraph' && namespace[1] !== 'pregel')) return undefined;
  const isSequence = Array.isArray(runnable.middle);
  const node = isSequence ? nodeFacts(config, around) : undefined;
  if (node) return node === 'hidden' ? undefined : node;

  const given = givenName(config, context);
  const isLambda = typeof runnable.func === 'function';
  const kind = namespace[0] === 'langgraph' ? 'io' : kindOf(namespace, isLambda);
  const isInPlumbing = around?.kind === 'plumbing' && around.isOpen;
  // Retries and fallbacks are known by their children, and a name may be what `answerFrom` looks for.
  const isPlain = given === undefined && runnable.name === undefined && !isRetrying(runnable);
  if (kind === 'plumbing' && isInPlumbing && isPlain && !isRetrying(around.subject)) return undefined;
  const name = given ?? className(runnable);
  // The one kind of graph that we meet here runs in another process.
  if (kind === 'io') return { kind, name, ioKind: 'other', isRemote: true };
  return { kind: isLambda && isEdge(runnable) ? 'edge' : kind, name };
}

function isRetrying(runnable: Fields | undefined): boolean {
  return runnable !== undefined && ('maxAttemptNumber' in runnable || 'fallbacks' in runnable);
}

export function startFor(runnable: Fields, config: Fields | undefined, context: Context): Scope | undefined {
  try {
    const facts = factsOf(runnable, config, context);
    return facts && startRunnable(facts, runnable, config, { context });
  } catch (error) {
    reportFault('starting a run', error);
    return undefined;
  }
}

/** An `invoke` often goes straight on to `_callWithConfig`, which is then the same run. */
let entering: object | undefined;

/** For a method that resolves to the run's output. Its input and its config are the arguments from `inputAt` on. */
export const invoking =
  (inputAt: number): Wrap =>
  (original) =>
    function (this: Fields, ...args) {
      const config = fieldsOf(args[inputAt + 1]);
      if (entering === this || isLocalGraph(this)) return original.apply(this, args);
      const scope = startFor(this, config, activeContext());
      const call = (): unknown => {
        entering = this;
        try {
          return original.apply(this, args);
        } finally {
          entering = undefined;
        }
      };
      if (!scope) return call();
      const succeed = (output: unknown): void => {
        if (scope.kind === 'node' && scope.request) nodeReturned(scope.request, scope.id, output, args[inputAt]);
        else handBack(scope, output);
      };
      return followCall(scope, call, succeed, signalOf(config));
    };

/** For `_streamIterator(input, config)`. */
export const streaming =
  (patcher: Patcher): Wrap =>
  (original) =>
    function (this: Fields, ...args) {
      const chunks = original.apply(this, args);
      const config = fieldsOf(args[1]);
      if (!isGenerator(chunks)) return chunks;
      if (isLocalGraph(this)) return new GraphRun(chunks, this, config, patcher);
      return new StreamedStep(chunks, signalOf(config), (context) => startFor(this, config, context));
    };

/** For `_transformStreamWithConfig(input, transformer, config)`, which is how a step of a streamed chain runs. */
export const transforming: Wrap = (original) =>
  function (this: Fields, ...args) {
    const config = fieldsOf(args[2]);
    const around = scopeOf(activeContext());
    const namespace = Array.isArray(this.lc_namespace) ? this.lc_namespace : [];
    const isPlumbing = kindOf(namespace, typeof this.func === 'function') === 'plumbing';
    // Following it would cost more for each chunk than it could tell us.
    if ((isPlumbing && around?.isRunning) || !isGenerator(args[0])) return original.apply(this, args);
    const open = (input: AsyncGenerator): AsyncGenerator => original.call(this, input, ...args.slice(1));
    return (
      guarded(
        'starting a run',
        () => new TransformingStep(args[0], open, signalOf(config), (context) => startFor(this, config, context)),
      ) ?? open(args[0])
    );
  };

export function isLocalGraph(runnable: Fields): boolean {
  return runnable.lg_is_pregel === true && 'channels' in runnable;
}
