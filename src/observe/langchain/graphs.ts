import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf, isFields, stringOf } from '../../fields.ts';
import { COMPLETED, enclosing, INTERRUPTED, type RunStart } from '../../record/runs.ts';
import type { LiveRequest } from '../live-request.ts';
import type { Patcher, Wrap } from '../patcher.ts';
import { activeContext, activeScope, type Scope } from '../scope.ts';
import { startRun } from '../start-run.ts';
import { notesOf } from './notes.ts';
import { graphReturned, nodeReturned } from './returned.ts';
import { startServed } from './served-graph.ts';
import { className, givenName, handBack, signalOf, startRunnable } from './start.ts';
import { streamSourcesOf } from './stream-sources.ts';
import { StreamedRun } from './streamed-run.ts';
import { traceMethods } from './trace-methods.ts';
import type { GraphModes } from './watched-graph.ts';

const CHECKPOINTING = ['getTuple', 'put', 'putWrites'];
const STATE_MODES: unknown[] = ['updates', 'values'];

/** The functions of conditional edges, which are otherwise lambdas like any other. */
const edges = new WeakSet<object>();
const knownBuilders = new WeakSet<object>();
/** The graphs that completed with an interrupt. */
const interrupted = new WeakSet<Scope>();

export function isEdge(runnable: object): boolean {
  return edges.has(runnable);
}

/** A graph runs each task as a sequence: the node's function, then its writes and its edges. */
export function nodeFacts(config: Fields | undefined, around: Scope | undefined): RunStart | 'hidden' | undefined {
  const task = fieldsOf(config?.configurable)?.__pregel_task_id;
  const name = stringOf(fieldsOf(config?.metadata)?.langgraph_node);
  if (task === undefined || name === undefined || task === notesOf(around)?.task) return undefined;
  if (isHiddenNode(name, config?.tags)) return 'hidden';
  const node = fieldsOf(fieldsOf(fieldsOf(around?.subject?.nodes)?.[name])?.bound);
  // A `ToolNode` with no middleware runs nothing of the user's but the tools.
  const builtIn = node !== undefined && Array.isArray(node.tools) && 'handleToolErrors' in node && !node.wrapToolCall;
  return { kind: 'node', name, spanName: name, builtIn };
}

export function isHiddenNode(name: string, tags: unknown): boolean {
  return name === '__start__' || (Array.isArray(tags) && tags.includes('langsmith:hidden'));
}

/** Every way of running a graph reads this one generator. */
export class GraphRun extends StreamedRun {
  private graph: Fields | undefined;
  private readonly config: Fields | undefined;
  private readonly patcher: Patcher;
  /** What `invoke` will return. */
  private result: unknown;

  constructor(source: AsyncGenerator, graph: Fields, config: Fields | undefined, patcher: Patcher) {
    super(source, signalOf(config));
    this.graph = graph;
    this.config = config;
    this.patcher = patcher;
  }

  /** Its loop is set going by the first read, and runs on unread. */
  protected override get startsWorkLater(): boolean {
    return false;
  }

  protected override get isReadByCaller(): boolean {
    return !isGraphInvoke(this.config);
  }

  protected override get rests(): boolean {
    return false;
  }

  protected start(): Scope | undefined {
    const { config, context, patcher } = this;
    const graph = this.graph as Fields;
    this.graph = undefined;
    const configurable = fieldsOf(config?.configurable);
    const ownName = stringOf(fieldsOf(graph.config)?.runName) ?? className(graph);
    const scope = startServed(config, (graphId) => {
      const name = graphId ?? givenName(config, context) ?? ownName;
      return startRunnable({ kind: 'graph', name }, graph, config, { context });
    });
    if (!scope?.request) return undefined;

    discoverBuilder(graph.builder, patcher);
    patcher.inherited(graph, '_runLoop', readingLoop(patcher));
    const checkpointer = fieldsOf(configurable?.__pregel_checkpointer ?? graph.checkpointer);
    if (checkpointer && !traceCheckpointer(checkpointer, patcher)) scope.request.record.missed('framework');
    const modes = [config?.streamMode ?? graph.streamMode].flat();
    if (modes.length === 1 && modes[0] === 'custom')
      scope.request.record.runDescribed(scope.id, { streamsNotes: true });
    const carriesState = modes.some((mode) => STATE_MODES.includes(mode));
    graphStarted(
      scope,
      isGraphInvoke(config)
        ? { carriesState: false }
        : { carriesState, onlyMode: modes.length === 1 ? modes[0] : undefined },
    );
    return scope;
  }

  protected override yielded(chunk: unknown): void {
    super.yielded(chunk);
    if (this.isReadByCaller) return;
    if (!(isFields(chunk) && '__interrupt__' in chunk)) this.result = chunk;
  }

  protected override finished(): void {
    const { scope, result } = this;
    this.result = undefined;
    if (scope?.isOpen && !this.isReadByCaller) handBack(scope, result);
    this.end(scope && interrupted.has(scope) ? INTERRUPTED : COMPLETED);
  }
}

/** A graph's `invoke` reads its own stream, with this option, and hands over only when it returns. */
export function isGraphInvoke(config: Fields | undefined): boolean {
  return config?.outputKeys !== undefined && config.streamMode !== undefined && !config.version && !config.encoding;
}

export function graphStarted(scope: Scope, modes: GraphModes): void {
  for (const sources of streamSourcesOf(scope)) sources.graphStarted(scope, modes);
}

/** Tells the record, and any stream that chat events are made of, how a graph's state ended up. */
export function graphCompleted(scope: Scope, request: LiveRequest, state: unknown, before: unknown[]): void {
  graphReturned(request, scope.id, state, before);
  for (const sources of streamSourcesOf(scope)) sources.graphCompleted(scope, state, before);
}

/** What a graph's state held before this run. A run that resumes goes on with the same turn, whose writes are not old. */
function statesBefore({ checkpoint, input }: Fields): unknown[] {
  const saved = fieldsOf(fieldsOf(checkpoint)?.channel_values);
  const isResuming = input === null || fieldsOf(input)?.lg_name === 'Command';
  if (!isResuming) return [{ ...saved }, input];
  // A turn's first step empties `__start__` and writes the input. A later write has a higher version.
  const versions = Object(fieldsOf(checkpoint)?.channel_versions);
  return [Object.fromEntries(Object.entries(saved ?? {}).filter(([field]) => !(versions[field] > versions.__start__)))];
}

/** No public method shows the final state of a graph that streams anything else, or a node that its cache answered for. */
const readingLoop =
  (patcher: Patcher): Wrap =>
  (original) =>
    function (...args) {
      const scope = activeScope();
      const loop = fieldsOf(args[0]?.loop);
      if (scope?.kind !== 'graph' || !loop) return original.apply(this, args);
      if (loop.cache) patcher.inherited(loop, '_matchCachedWrites', readingCachedNodes);
      const before = statesBefore(loop);
      const done: Promise<unknown> = original.apply(this, args);
      const read = (): void => {
        if (stringOf(loop.status)?.startsWith('interrupt') || hasInterruptedNode(scope)) interrupted.add(scope);
        else if (scope.request && scope.isOpen) graphCompleted(scope, scope.request, loop.output, before);
      };
      // LangGraph handles the failure.
      done.then(() => guarded('reading a result', read), ignore);
      return done;
    };

export function hasInterruptedNode({ run }: Scope): boolean {
  return run?.children.some(({ outcome }) => outcome?.status === 'interrupted') ?? false;
}

const readingCachedNodes: Wrap = (original) =>
  function (...args) {
    const context = activeContext();
    const matched: Promise<{ task: Fields; result: [string, unknown][] }[]> = original.apply(this, args);
    const read = (hits: Awaited<typeof matched>): void => {
      for (const { task, result } of hits) {
        const name = String(task.name);
        const scope = startRun(
          { kind: 'node', name, spanName: name, builtIn: true },
          { context, details: { cached: true } },
        );
        if (scope?.request) nodeReturned(scope.request, scope.id, Object.fromEntries(result), undefined);
        scope?.end(COMPLETED);
      }
    };
    matched.then((hits) => guarded('reading a result', () => read(hits)), ignore);
    return matched;
  };

function discoverBuilder(builder: unknown, patcher: Patcher): void {
  traceMethods(patcher, builder, ['compile'], () => ({ facts: { kind: 'step', name: 'compile' } }));
  if (!isFields(builder) || knownBuilders.has(builder)) return;
  knownBuilders.add(builder);
  for (const branches of Object.values(fieldsOf(builder.branches) ?? {})) {
    for (const branch of Object.values(fieldsOf(branches) ?? {})) {
      const path = fieldsOf(fieldsOf(branch)?.path);
      if (path) edges.add(fieldsOf(path.bound) ?? path);
    }
  }
}

/** False where it cannot be observed. */
function traceCheckpointer(checkpointer: Fields, patcher: Patcher): boolean {
  traceMethods(patcher, checkpointer.serde, ['dumpsTyped', 'loadsTyped'], () => ({
    facts: { kind: 'step', name: 'serialisation' },
  }));
  return traceMethods(patcher, checkpointer, CHECKPOINTING, (around) => ({
    facts: { kind: 'io', ioKind: 'checkpoint', name: 'checkpoint' },
    // A graph saves in the background, whichever node's context it happens to be in.
    parent: enclosing(around, ({ kind }) => kind === 'graph'),
  }));
}

function ignore(): void {}
