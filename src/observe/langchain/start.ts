import { type Context, createContextKey } from '@opentelemetry/api';
import { type Fields, fieldsOf, stringOf } from '../../fields.ts';
import { isCutShort, type RunStart } from '../../record/runs.ts';
import { boundedId } from '../ids.ts';
import { type Scope, scopeOf } from '../scope.ts';
import { type Placement, startRun } from '../start-run.ts';
import type { StreamWatch } from '../stream-watch.ts';
import { copyMetadata } from './copy-metadata.ts';
import { HandOver } from './hand-over.ts';
import { type Notes, notesOf } from './notes.ts';

/** Holds the watch on a stream that is being opened, for the run that will produce it. */
export const OPENING_STREAM = createContextKey('first-text stream');

/** The name that the application gave this run, and not one around it. */
export function givenName(config: Fields | undefined, context: Context): string | undefined {
  const name = stringOf(config?.runName);
  return name === notesOf(scopeOf(context))?.runName ? undefined : name;
}

export function className(runnable: Fields): string {
  return stringOf((runnable.getName as (() => unknown) | undefined)?.call(runnable)) ?? 'run';
}

export function signalOf(config: Fields | undefined): AbortSignal | undefined {
  return config?.signal as AbortSignal | undefined;
}

/** Whether the run's output goes to the application, and not to another of LangChain's runs. */
export function handsOver({ parent }: Scope): boolean {
  return !parent || parent.holds !== undefined;
}

/** Starts one of LangChain's runs. */
export function startRunnable(
  facts: RunStart,
  runnable: Fields | undefined,
  config: Fields | undefined,
  placement: Placement,
): Scope | undefined {
  const signal = signalOf(config);
  placement.signal = signal;
  const scope = startRun(facts, placement);
  const request = scope?.request;
  if (!scope || !request) return undefined;

  const configurable = fieldsOf(config?.configurable);
  const outer = notesOf(scope.parent);
  const notes: Notes = {
    scope,
    task: configurable?.__pregel_task_id ?? outer?.task,
    runName: config?.runName ?? outer?.runName,
    tags: config?.tags,
    handlers: undefined,
    call: undefined,
  };
  scope.notes = notes;
  scope.isRunning = true;
  scope.subject = runnable;
  scope.signal = signal;
  const thread = configurable?.thread_id ?? fieldsOf(config?.metadata)?.thread_id;
  if (thread !== undefined) request.trace.conversationId ??= boundedId('thread_id', thread);
  copyMetadata(request, config?.metadata);
  if (!handsOver(scope)) return scope;

  scope.holdParent('call');
  const opening = placement.context.getValue(OPENING_STREAM) as StreamWatch | undefined;
  if (!opening?.isFree) return scope;
  if (facts.kind === 'model' && runnable && opening.producer === runnable) opening.startFeeding();
  watchOutput(scope, opening, signal);
  return scope;
}

/** Makes the reads of a stream the run's hand-over. */
export function watchOutput(scope: Scope, watch: StreamWatch, signal: AbortSignal | undefined): void {
  const { request, parent } = scope;
  if (!request) return;
  const release = parent?.holds?.take('stream');
  if (!parent) request.outliveRoot();
  const handOver = new HandOver(request, scope.id, parent?.holds?.getText);
  const reply = watch.isFed ? request.record.writingOf(scope.id) : undefined;
  if (reply) handOver.expect(reply);
  watch.attach(scope, {
    read: (chunk, waitedMs) => {
      if (request.isMeasured) handOver.chunk(chunk, waitedMs);
    },
    readerName: 'reading a chunk',
    isConsumer: parent?.kind !== 'wrapper',
    signal,
    onClose(outcome) {
      // Nothing else shows a break.
      if (isCutShort(outcome) && scope.isOpen) request.runEnded(scope.id, outcome, scope);
      if (parent) release?.(outcome);
      else request.finish(outcome);
    },
  });
}

/** What a run returns is its hand-over, unless it is read as a stream. */
export function handBack(scope: Scope, result: unknown): void {
  const { request } = scope;
  if (request?.isMeasured && handsOver(scope) && !scope.outlet) new HandOver(request, scope.id).result(result);
}
