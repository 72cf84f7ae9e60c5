import type { Instant } from '../record/clock.ts';
import type { Departures } from '../record/exit.ts';
import type { FinishedRecord, Returned } from '../record/finished.ts';
import type { Passage } from '../record/passage.ts';
import { type Call, enclosing, isBoundary, isCall, type Run } from '../record/runs.ts';
import { DISTINCTIVE_LENGTH, opens, RECENT, type Writing } from '../record/writings.ts';
import { isShown } from './marks.ts';

/** A passage, with the best that hindsight can say of its source. */
export interface Sent {
  readonly passage: Passage;
  readonly writing: Writing | undefined;
}

/** What is known of a request, or of the part of it that one wrapper covers, for choosing its answer. */
export interface Evidence {
  /** In the order that they started. */
  readonly calls: readonly Call[];
  readonly exits: readonly Departures[];
  readonly sent: readonly Sent[];
  /** When a passage really left, given when it was read. Undefined where that was not seen. */
  readonly leftAt: (read: Instant) => Instant | undefined;
  /** The outermost graphs. */
  readonly graphs: readonly Run[];
  /** The texts in their final states, oldest first. */
  readonly results: readonly Returned[];
  /** The texts that their nodes returned on the way. */
  readonly updates: readonly Returned[];
  /** The application chose what to send, where a graph's own stream passes on every call's text. */
  readonly isSocket: boolean;
}

export function runsIn({ runs }: FinishedRecord, top: Run): readonly Run[] {
  if (!top.parent) return runs;
  const found = [top];
  for (const { children } of found) for (const child of children) found.push(child);
  return found.sort((a, b) => a.id - b.id);
}

/** The evidence at the point where `top` hands text to the application, or to whoever called it. */
export function handOverEvidence(record: FinishedRecord, top: Run, runs: readonly Run[]): Evidence {
  const graphs = runs.filter((run) => run.kind === 'graph' && !enclosing(run.parent, hidesGraphs(top)));
  const relay = record.outputs.get(top)?.relay;
  const exits = exitsOf(record, top);
  return {
    calls: runs.filter(isCall),
    exits,
    sent: sentBy(exits, record),
    leftAt: (read) => (relay === 'unseen' ? undefined : relay === 'at the end' ? top.end : read),
    graphs,
    results: graphs.flatMap((graph) => resultOf(record, graph)),
    updates: runs.flatMap((run) => (run.kind === 'node' && record.outputs.get(run)?.returned) || []),
    isSocket: false,
  };
}

/** The same request as its client saw it. A response has much besides text, so only what is known to be text counts. */
export function socketEvidence(record: FinishedRecord, socket: Departures, handOver: Evidence, top: Run): Evidence {
  const hasLeft = record.runs[0]?.outcome?.status === 'abandoned';
  const own = handOver.sent.filter((item) => !item.writing && item.passage.said.firstText && isShown(item, handOver));
  const sent: Sent[] = [];
  for (const item of sentBy([socket], record)) {
    const { head, rawLength } = item.passage.said;
    const { writing } = item;
    if (top.parent && !isOfWrapper(item, top)) continue;
    const isSure = (written: string): boolean => rawLength >= Math.min(DISTINCTIVE_LENGTH, written.trim().length);
    // A client that left may have been sent only the first word.
    if (writing && (isSure(writing.said.head) || hasLeft)) sent.push(item);
    else if (!writing && own.some(({ passage }) => head.includes(openingOf(passage.said.head)))) sent.push(item);
  }
  return { ...handOver, exits: [socket], sent, leftAt: (read) => read, isSocket: true };
}

/** A wrapper knows only of its own runs' text, and only until it ends. */
function isOfWrapper({ writing, passage: { said } }: Sent, wrapper: Run): boolean {
  const at = (said.firstVisible ?? said.firstValue)?.at ?? Infinity;
  const isOwn = !writing || enclosing(writing.run, (run) => run === wrapper) !== undefined;
  return isOwn && at >= wrapper.start.at && at <= (wrapper.end?.at ?? Infinity);
}

/** A sub-agent's or a subgraph's state is the working of whatever called it. */
function hidesGraphs(top: Run): (run: Run) => boolean {
  return (run) => run.id >= top.id && (run.kind === 'graph' || run.kind === 'tool');
}

/** A boundary that handed over nothing itself stands for what its children handed it. */
function exitsOf(record: FinishedRecord, run: Run): Departures[] {
  const { exit, relay } = record.outputs.get(run) ?? {};
  if (exit && run.kind !== 'exchange' && !(relay && isBoundary(run))) return [exit];
  if (!isBoundary(run)) return [];
  return run.children.flatMap((child) => exitsOf(record, child));
}

/** Text can leave before we hear who wrote it: a node may send its reply, and only then return it. */
function sentBy(exits: readonly Departures[], { writings }: FinishedRecord): Sent[] {
  const sent: Sent[] = [];
  for (const { passages } of exits) {
    for (const passage of passages) {
      const { head, firstText } = passage.said;
      const wroteIt = (writing: Writing): boolean =>
        firstText !== undefined &&
        writing.run.start.at <= firstText.at &&
        // An earlier turn's text, which a state repeats, may be the same as the one that follows it.
        !passages.some((other) => other.writing === writing && other.field === passage.field) &&
        head.length >= Math.min(DISTINCTIVE_LENGTH, writing.said.head.length) &&
        opens(writing, head.trimEnd());
      const writing = passage.writing ?? (firstText && writings.slice(-4 * RECENT).findLast(wroteIt));
      sent.push({ passage, writing });
    }
  }
  return sent;
}

/** A graph that did not complete has no final state. What its nodes returned is the nearest thing. */
function resultOf(record: FinishedRecord, graph: Run): readonly Returned[] {
  const returnedBy = (run: Run): readonly Returned[] | undefined => record.outputs.get(run)?.returned;
  return (
    (graph.outcome?.status === 'completed' && returnedBy(graph)) ||
    graph.children.flatMap((node) => returnedBy(node) ?? [])
  );
}

function openingOf(head: string): string {
  return head.slice(0, DISTINCTIVE_LENGTH).trimEnd();
}
