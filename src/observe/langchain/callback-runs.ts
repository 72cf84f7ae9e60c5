import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf, stringOf } from '../../fields.ts';
import type { Defaults } from '../../options.ts';
import { COMPLETED, enclosing, INTERRUPTED, type RunDetails, type RunStart } from '../../record/runs.ts';
import { shared } from '../../shared-state.ts';
import { consentAround } from '../consent.ts';
import { endOnAbort } from '../follow.ts';
import { errorOutcome } from '../outcome.ts';
import { activeContext, activeScope, type Scope } from '../scope.ts';
import { isInBatch } from './batches.ts';
import { copyMetadata } from './copy-metadata.ts';
import { graphCompleted, graphStarted, hasInterruptedNode, isHiddenNode } from './graphs.ts';
import { HandOver } from './hand-over.ts';
import { callIn, ModelCall } from './model-call.ts';
import { notesOf } from './notes.ts';
import { RETRIEVAL, retrieverFacts } from './retrieval.ts';
import { noteRetrieved } from './retrieval-results.ts';
import { nodeReturned } from './returned.ts';
import { kindOf } from './runnables.ts';
import { handsOver, signalOf, startRunnable } from './start.ts';
import { EXECUTE_TOOL, toolFacts } from './tools.ts';

interface Handler {
  readonly options: Defaults;
}

/** What each of LangChain's start callbacks says. */
export interface Start {
  handler: Handler;
  /** The runnable's namespace, and then its class. */
  path: readonly unknown[];
  id: string;
  parentId: string | undefined;
  name: string | undefined;
  tags: readonly string[];
  metadata: Fields;
}

interface CallbackRun {
  scope: Scope;
  /** A run may be given several handlers, or one twice. The first is listened to, once for each chunk. */
  handler: Handler;
  /** The wrapper or pause that was active when it started. */
  around: Scope | undefined;
  lastChunk?: unknown;
  input?: unknown;
  signal?: AbortSignal | undefined;
  handOver?: HandOver | undefined;
}

/** The open runs that only a handler sees, by LangChain's run id. */
const runs = shared('callback runs', () => new Map<string, CallbackRun>());

/** Turns LangChain's callbacks into the same events that the patches give. */
export const callbackRuns = {
  startModel(start: Start, operation: string, prompt: readonly unknown[] | undefined, extra: Fields | undefined): void {
    const options = fieldsOf(extra?.options);
    const { metadata, handler } = start;
    const run = begin(start, { kind: 'model', name: nameOf(start) }, { operation }, signalOf(options));
    const request = run?.scope.request;
    if (run && request) {
      const call = new ModelCall(run.scope, request, { prompt: prompt && [...prompt], metadata, tags: undefined });
      const family = stringOf(start.path.at(-2));
      call.requested({
        lsParams: metadata,
        params: fieldsOf(extra?.invocation_params),
        family,
        outputFormat: options?.ls_structured_output_format,
        boundTools: options?.tools,
      });
      call.linkRunId(start.id);
      endOnAbort(run.scope, run.signal);
      if (handsOver(run.scope)) run.handOver = new HandOver(request, run.scope.id);
    }
    const scope = runs.get(start.id)?.scope ?? activeScope();
    const givenTo = outermostGiven(scope, handler);
    if (givenTo) callIn(scope)?.handlers.push({ consent: handler.options, givenTo });
  },

  startChain(start: Start, input: unknown): void {
    const name = nameOf(start);
    const parent = runs.get(start.parentId ?? '')?.scope;
    const isTask = parent ? parent.kind === 'graph' : name === start.metadata.langgraph_node;
    const taskFacts: RunStart = isHiddenNode(name, start.tags)
      ? { kind: 'plumbing', name }
      : { kind: 'node', name, spanName: name };
    const run = begin(
      start,
      isTask ? taskFacts : { kind: kindOf(start.path, start.path.at(-1) === 'RunnableLambda'), name },
    );
    if (run?.scope.kind === 'node') {
      run.input = input;
      // A graph's own input lacks what its checkpoint held. Its first node is given both.
      const graph = runs.get(start.parentId ?? '');
      if (graph) graph.input ??= input;
    }
    // Callbacks do not say how a graph is read.
    if (run?.scope.kind === 'graph') graphStarted(run.scope, { carriesState: true });
  },

  startTool(start: Start, toolCallId: unknown): void {
    begin(start, toolFacts(nameOf(start), toolCallId), EXECUTE_TOOL);
  },

  startRetriever(start: Start): void {
    begin(start, retrieverFacts(start.name, nameOf(start)), RETRIEVAL);
  },

  token(id: string, handler: Handler, token: string, fields: { chunk?: unknown } | undefined): void {
    const run = runs.get(id);
    if (run?.handler !== handler || (fields && fields === run.lastChunk)) return;
    run.lastChunk = fields;
    // Only a callback shows that the stream is still being read.
    run.scope.request?.record.now();
    callIn(run.scope)?.announced(token, fields?.chunk);
    run.handOver?.chunk(fieldsOf(fields?.chunk)?.message ?? token);
  },

  event(id: string, handler: Handler, event: unknown): void {
    const run = runs.get(id);
    if (run?.handler === handler) callIn(run.scope)?.event(event);
  },

  succeed(output: unknown, id: string): void {
    const run = runs.get(id);
    if (!run) return;
    const { scope } = run;
    const isInterrupted = scope.kind === 'graph' && hasInterruptedNode(scope);
    guarded('reading a result', () => readOutput(run, output, isInterrupted));
    scope.end(isInterrupted ? INTERRUPTED : COMPLETED);
  },

  fail(error: unknown, id: string): void {
    const run = runs.get(id);
    run?.scope.end(errorOutcome(error, run.signal));
  },
};

function nameOf({ name, path }: Start): string {
  return name ?? stringOf(path.at(-1)) ?? 'run';
}

/** Undefined where the run is known already, to the patches or to another handler. Then this one adds only its options. */
function begin(start: Start, facts: RunStart, details?: RunDetails, signal?: AbortSignal): CallbackRun | undefined {
  const { id, handler, tags, metadata } = start;
  const context = activeContext();
  const around = activeScope();
  const patched = notesOf(around)?.scope;
  const known = runs.get(id)?.scope ?? (patched?.isRunning && !runs.has(start.parentId ?? '') ? patched : undefined);
  if (known || isInBatch(context)) {
    if (known) given(known, handler);
    return undefined;
  }
  const named = runs.get(start.parentId ?? '')?.scope;
  // LangChain knows nothing of a pause or a wrapper that the run was started in.
  const parent = named && around?.isOpen && enclosing(around.run, (run) => run === named.run) ? around : named;
  const scope = startRunnable(
    { ...facts, byCallbacks: true },
    undefined,
    { tags, metadata, signal },
    { context, parent, details },
  );
  if (!scope) return undefined;
  const run = { scope, handler, signal, around };
  // A wrapper inside a node is not among this run's parents, but what it says of content still covers the run.
  if (named && around !== runs.get(start.parentId ?? '')?.around) {
    scope.consent = consentAround(around, (wrapper) => enclosing(parent, (outer) => outer === wrapper) !== undefined);
  }
  scope.isRunning = false;
  runs.set(id, run);
  scope.onEnd(() => runs.delete(id));
  given(scope, handler);
  // The handler's own keys were not known when the run started.
  if (scope.request) copyMetadata(scope.request, metadata);
  // Callbacks show when a model wrote, but not when a chain or a graph handed that on.
  if (facts.kind !== 'model' && handsOver(scope)) scope.request?.record.runGave(scope.id, { relay: 'unseen' });
  return run;
}

function given(scope: Scope, handler: Handler): void {
  const notes = notesOf(scope);
  if (!notes || outermostGiven(scope, handler)) return;
  notes.handlers = [...(notes.handlers ?? []), handler];
  scope.request?.addOptions(handler.options);
}

function outermostGiven(scope: Scope | undefined, handler: Handler): Scope | undefined {
  const inside = enclosing(scope, (around) => notesOf(around)?.handlers?.includes(handler) === true);
  return notesOf(inside)?.scope;
}

function readOutput({ scope, input, handOver }: CallbackRun, output: unknown, isInterrupted: boolean): void {
  const { request, run } = scope;
  if (!request || !run) return;
  if (scope.kind === 'model') {
    const { generations, llmOutput } = Object(output) as { generations?: Fields[][]; llmOutput: unknown };
    const generation = generations?.[0]?.[0];
    if (generations) callIn(scope)?.generated(generation, llmOutput);
    else callIn(scope)?.decided(output);
    if (!run.firstChunk) handOver?.result(generation?.message ?? generation?.text);
    return;
  }
  if (scope.kind === 'node') nodeReturned(request, scope.id, output, input);
  if (scope.kind === 'graph' && !isInterrupted) graphCompleted(scope, request, output, [input ?? output]);
  noteRetrieved(scope, output);
  if (handsOver(scope) && scope.kind !== 'tool' && scope.kind !== 'io') new HandOver(request, scope.id).result(output);
}
