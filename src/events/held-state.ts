import { type Fields, fieldsOf, isFields } from '../fields.ts';
import { finalReply, type StateHistory, withUpdate } from '../observe/langchain/decode/final-reply.ts';
import { roleOf } from '../observe/langchain/decode/roles.ts';
import type { StreamSources } from './sources.ts';

/** Follows the states and updates in a stream, none of which is sent, to know the reply once the stream is complete. */
export class HeldState {
  private readonly sources: StreamSources;
  /** The state as the stream's chunks have left it. */
  private latest: unknown;
  /** A graph's first whole state is from before it ran. */
  private first: unknown;
  private wholeStates = 0;
  /** What chunks with an `answer` and nothing else have said. They may be states, or pieces that the application made. */
  private readonly loneAnswers: string[] = [];
  private lastMessage: Fields | undefined;

  constructor(sources: StreamSources) {
    this.sources = sources;
  }

  /** A whole state, or `{ node: update }`. A chunk with no `mode` shows which by its shape. */
  add(chunk: unknown, mode?: unknown): void {
    if (mode === 'updates' || (mode !== 'values' && this.wholeStates === 0 && looksLikeUpdate(chunk))) {
      this.latest = Object.values(fieldsOf(chunk) ?? {})
        .flat()
        .reduce(withUpdate, this.latest ?? {});
      return;
    }
    if (this.wholeStates++ === 0) this.first = chunk;
    this.latest = chunk;
    const answer = loneAnswer(chunk);
    if (typeof answer === 'string' && mode !== 'values') this.loneAnswers.push(answer);
  }

  /** A message that a node returned, which may turn out to be the last. */
  addMessage(message: Fields): void {
    this.lastMessage = message;
  }

  reply(): string | undefined {
    const { graph, isGraphsOwn } = this.sources;
    const ifFinal = (text: string | undefined): string | undefined => (text === graph?.reply ? text : undefined);
    // `messages` mode gives an id only once, so it shows a draft but not the message that replaces it.
    const hasDraft = this.lastMessage !== undefined && roleOf(this.lastMessage) === 'assistant';
    if (graph && isGraphsOwn && (this.latest !== undefined || hasDraft)) return graph.reply;
    if (this.latest === undefined) return ifFinal(finalReply(this.lastMessage, this.history([])));

    // We did not see the graph, or the application may have changed its states. So the stream's own last state counts.
    const hasBefore = this.wholeStates > 1 || (!graph && this.sources.mayCarryState);
    const passed = finalReply(this.latest, this.history(hasBefore ? [this.first] : []));
    if (!graph) return passed;
    if (this.loneAnswers.length > 1) return ifFinal(this.loneAnswers.join('')) ?? ifFinal(this.loneAnswers.at(-1));
    return passed === undefined || graph.isOutdated(passed) ? undefined : passed;
  }

  private history(before: unknown[]): StateHistory {
    const { sources } = this;
    return {
      before,
      wasWritten: (text) => text === sources.graph?.reply,
      returnsDirect: (message) => sources.returnsDirect(message),
    };
  }
}

/** A chain streams its fields one at a time, where a state has them all. */
export function loneAnswer(chunk: unknown): unknown {
  return isFields(chunk) && Object.keys(chunk).length === 1 ? chunk.answer : undefined;
}

/** One node's name, with what that node returned. */
function looksLikeUpdate(chunk: unknown): boolean {
  const [[name, update] = [], ...others] = Object.entries(fieldsOf(chunk) ?? {}).filter(
    ([key]) => key !== '__metadata__',
  );
  const isField = name === 'messages' || name === 'structuredResponse';
  return name !== undefined && others.length === 0 && !isField && !Array.isArray(chunk) && isFields(update ?? {});
}
