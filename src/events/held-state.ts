import { type Fields, fieldsOf, isFields } from '../fields.ts';
import { finalReply, type StateHistory } from '../observe/langchain/decode/final-reply.ts';
import { isPlain } from '../observe/langchain/decode/read-value.ts';
import type { StreamSources } from './sources.ts';

const REPLY_FIELDS = ['messages', 'answer', 'structuredResponse'];

/** Follows the states and updates in a stream, none of which is sent, to know the reply once the stream is complete. */
export class HeldState {
  private readonly sources: StreamSources;
  private hasSeenState = false;
  /** The first whole state's reply, which is from before this run. */
  private oldReply: { text: string | undefined } | undefined;
  /** The fields that a reply is taken from, as the latest chunks left them. */
  private latest: Fields = {};
  private isWhole = false;
  /** The replies that passed through the stream, and so that the application did not take out of it. */
  private readonly passed = new Set<string | undefined>();

  constructor(sources: StreamSources) {
    this.sources = sources;
  }

  /** A whole state, or `{ node: update }`. A chunk with no `mode` shows which by its fields. */
  add(value: unknown, mode: unknown): void {
    const state = fieldsOf(value);
    this.hasSeenState = true;
    const isWhole = mode === 'values' || (mode !== 'updates' && state !== undefined && isState(state));
    if (isWhole || !state) {
      this.oldReply ??= { text: this.note(value) };
      this.note(value);
      this.latest = state && isPlain(state) ? state : { answer: value };
    } else for (const update of Object.values(state).flat()) this.update(update);
    this.isWhole = isWhole;
  }

  /** A message that a node returned, which may turn out to be the last. */
  addMessage(message: Fields): void {
    this.note({ messages: [message] });
  }

  reply(): string | undefined {
    const { graph, isGraphsOwn } = this.sources;
    if (graph && !graph.isCompleted) return undefined;
    if (graph && ((isGraphsOwn && graph.carriesState) || this.passed.has(graph.reply ?? ''))) return graph.reply;
    // Either we did not see the graph run, or the application rewrote its states. What it passed on last is all we have.
    if (!this.hasSeenState || (graph && (isGraphsOwn || !this.isWhole || graph.reply === undefined))) return undefined;
    const isNew = (text: string): boolean =>
      !this.isWhole || text !== this.oldReply?.text || (this.passed.size === 1 && !isGraphsOwn);
    return finalReply(this.latest, { ...ANY, isNew, returnsDirect: () => false });
  }

  private update(update: unknown): void {
    this.note(update);
    if (!isFields(update)) return;
    this.latest = { ...this.latest };
    for (const field of REPLY_FIELDS) {
      const value = update[field];
      if (value !== undefined && !(Array.isArray(value) && value.length === 0)) this.latest[field] = value;
    }
  }

  private note(value: unknown): string | undefined {
    const { messages, answer, structuredResponse } = fieldsOf(value) ?? {};
    for (const part of [{ messages }, { answer }, { structuredResponse }]) {
      const text = finalReply(part, ANY);
      if (text !== undefined) this.passed.add(text);
    }
    const reply = finalReply(value, ANY);
    if (reply !== undefined) this.passed.add(reply);
    return reply;
  }
}

const ANY: StateHistory = { isNew: () => true, isNewObject: () => true, returnsDirect: () => true };

function isState({ messages, answer, structuredResponse }: Fields): boolean {
  return Array.isArray(messages) || typeof answer === 'string' || structuredResponse !== undefined;
}
