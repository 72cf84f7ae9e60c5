import { callId } from '../../derive/call-stats.ts';
import { asks, warnOnce } from '../../emit/diagnostics.ts';
import type { CallLabels, CallOrigin, StreamSources } from '../../events/sources.ts';
import { type Fields, stringOf } from '../../fields.ts';
import type { RequestOptions } from '../../options.ts';
import { nodeOf } from '../../record/runs.ts';
import type { Writing } from '../../record/writings.ts';
import { shared } from '../../shared-state.ts';
import type { LiveRequest } from '../live-request.ts';
import type { Scope } from '../scope.ts';
import { matchesInfo } from '../selector.ts';
import type { Source } from './decode/read-chunk.ts';
import { isUnstreamed } from './model-call.ts';
import { replyOf, replyOfChunk, replyParsedInto } from './sources.ts';
import { type GraphModes, returnsDirect, WatchedGraph } from './watched-graph.ts';

const ofWrapper = shared('stream sources', () => new WeakMap<Scope, ObservedSources>());

/** Those of the traced streams whose own graph this run is. */
export function streamSourcesOf(graph: Scope): ObservedSources[] {
  const found: ObservedSources[] = [];
  for (let around = graph.parent; around && around.kind !== 'graph' && around.kind !== 'tool'; around = around.parent) {
    const sources = around.kind === 'wrapper' && ofWrapper.get(around);
    if (sources) found.push(sources);
  }
  return found;
}

/** What we saw of the runs behind one traced stream. */
export class ObservedSources implements StreamSources {
  readonly getText: RequestOptions['getText'];
  /** The stream that `start` gave is a graph's own. */
  isGraphsOwn = false;
  graph: WatchedGraph | undefined;
  private readonly request: LiveRequest;

  constructor(wrapper: Scope, request: LiveRequest, getText: RequestOptions['getText']) {
    this.request = request;
    this.getText = getText;
    ofWrapper.set(wrapper, this);
  }

  get answerNode(): string | undefined {
    const answerFrom = this.request.options.answerFrom;
    return typeof answerFrom === 'object' ? answerFrom.node : undefined;
  }

  get mayCarryState(): boolean {
    if (this.isGraphsOwn || this.graph?.carriesState) return true;
    return this.request.record.read().runs.some(({ facts }) => facts.isRemote);
  }

  /** `stream` is what the application's `start` gave. */
  opened(stream: object): void {
    // A graph's stream can abort the graph, and its v3 events have a projection of the state.
    this.isGraphsOwn = '_abortController' in stream || ('values' in stream && 'subgraphs' in stream);
  }

  /** The latest graph is the stream's, but one that is invoked on the side does not displace one that streams states. */
  graphStarted(graph: Scope, modes: GraphModes): void {
    if (modes.carriesState || !this.graph?.carriesState) this.graph = new WatchedGraph(this.request, graph.id, modes);
  }

  graphCompleted(graph: Scope, state: unknown, before: readonly unknown[]): void {
    if (this.graph?.id === graph.id) this.graph.completed(state, before);
  }

  callOf(key: unknown): CallOrigin | undefined {
    return originOf(replyOf(this.request, key));
  }

  callOfChunk(message: Fields, source: Source): CallOrigin | undefined {
    return originOf(replyOfChunk(this.request, message, source));
  }

  callParsedInto(object: Fields): CallOrigin | undefined {
    return originOf(replyParsedInto(this.request, object));
  }

  callOpenedBy(text: string, isAllowed: (id: string) => boolean): CallOrigin | undefined {
    return originOf(
      this.request.record.writings.openedBy(text, ({ kind, run }) => kind === 'reply' && isAllowed(callId(run))),
    );
  }

  labelsOf({ node, metadata = {}, tags: given }: Partial<Source>): CallLabels {
    const { answerFrom } = this.request.options;
    const tags: string[] = Array.isArray(given) ? given : [];
    const info = {
      runName: stringOf(metadata.name) ?? '',
      model: stringOf(metadata.ls_model_name),
      provider: stringOf(metadata.ls_provider),
      agent: stringOf(metadata.lc_agent_name),
      node,
      tags,
      metadata,
    };
    // The namespace lists the nodes around a call, outermost first, as `node:task|node:task`.
    const nodes = (stringOf(metadata.langgraph_checkpoint_ns) ?? '').split('|').map((part) => part.split(':')[0]);
    const isUnder = (name: string): boolean => name === node || nodes.includes(name);
    return {
      isSelected: answerFrom && asks('answerFrom', () => matchesInfo(answerFrom, info, isUnder)),
      isUnstreamed: isUnstreamed(tags),
    };
  }

  returnsDirect(toolMessage: Fields): boolean {
    return returnsDirect(this.request, toolMessage);
  }

  warn(message: string): void {
    warnOnce(message);
  }
}

function originOf(reply: Writing | undefined): CallOrigin | undefined {
  if (!reply) return undefined;
  const { run, said } = reply;
  const { selected, unstreamed, structured } = run.details;
  return {
    id: callId(run),
    node: nodeOf(run)?.name,
    isSelected: selected,
    isUnstreamed: unstreamed === true,
    isStructured: structured === true,
    said,
    isRunning: () => !run.end,
    gave: (object) => Object.keys(object).every((key) => run.details.jsonKeys?.includes(key)),
  };
}
