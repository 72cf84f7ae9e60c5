import { callId } from '../../derive/call-stats.ts';
import { warnOnce } from '../../emit/diagnostics.ts';
import type { CallOrigin, GraphStream, StreamSources } from '../../events/sources.ts';
import type { Fields } from '../../fields.ts';
import type { RequestOptions } from '../../options.ts';
import { nodeOf } from '../../record/runs.ts';
import type { Writing } from '../../record/writings.ts';
import { shared } from '../../shared-state.ts';
import type { LiveRequest } from '../live-request.ts';
import type { Scope } from '../scope.ts';
import type { Source } from './decode/read-chunk.ts';
import { replyOf, replyOfChunk, replyParsedInto } from './sources.ts';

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
  graph: GraphStream | undefined;
  private isReadingGraph = false;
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

  /** `stream` is what the application's `start` gave. */
  opened(stream: object): void {
    // A graph's stream can abort the graph, and its v3 events have a projection of the state.
    this.isGraphsOwn = '_abortController' in stream || ('values' in stream && 'subgraphs' in stream);
  }

  /** `streamed` is absent for a graph that was invoked: what it returns is the application's to pass on or not. */
  graphStarted(streamed: Pick<GraphStream, 'carriesState' | 'onlyMode'> | undefined): void {
    this.isReadingGraph = streamed !== undefined;
    if (streamed) this.graph = { ...streamed, isCompleted: false, reply: undefined };
  }

  graphCompleted(reply: string | undefined): void {
    if (this.graph && this.isReadingGraph) Object.assign(this.graph, { isCompleted: true, reply });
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
    isRuledOut: selected === false,
    isUnstreamed: unstreamed === true,
    isStructured: structured === true,
    said,
  };
}
