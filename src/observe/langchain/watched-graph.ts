import type { SeenGraph } from '../../events/sources.ts';
import { type Fields, fieldsOf } from '../../fields.ts';
import { enclosing, type RunId } from '../../record/runs.ts';
import type { LiveRequest } from '../live-request.ts';
import { finalReply } from './decode/final-reply.ts';
import { replyParsedInto } from './sources.ts';

/** How a graph is read. One that is invoked streams nothing. */
export interface GraphModes {
  /** One of its modes is `updates` or `values`, or may be. */
  carriesState: boolean;
  onlyMode?: unknown;
}

/** A graph behind a traced stream, as chat events need to know it. */
export class WatchedGraph implements SeenGraph {
  readonly id: RunId;
  readonly carriesState: boolean;
  readonly onlyMode: unknown;
  reply: string | undefined;
  /** What the final state would give if all of it were from this run. */
  private leftOver: string | undefined;
  private readonly request: LiveRequest;

  constructor(request: LiveRequest, id: RunId, { carriesState, onlyMode }: GraphModes) {
    this.request = request;
    this.id = id;
    this.carriesState = carriesState;
    this.onlyMode = onlyMode;
  }

  completed(state: unknown, before: readonly unknown[]): void {
    const { request } = this;
    const structured = fieldsOf(fieldsOf(state)?.structuredResponse);
    const history = {
      before,
      wasWritten: (text: string): boolean =>
        request.record.writings.ofWhole(text) !== undefined ||
        (structured !== undefined && text === JSON.stringify(structured) && !!replyParsedInto(request, structured)),
      returnsDirect: (message: Fields): boolean => returnsDirect(request, message),
    };
    this.reply = finalReply(state, history);
    this.leftOver = this.reply ?? finalReply(state, { ...history, before: [] });
  }

  isOutdated(text: string): boolean {
    if (text === this.reply) return false;
    if (!this.carriesState) return text === this.leftOver;
    const whole = text.trimStart();
    const { writings } = this.request.record.read();
    return (
      this.reply === undefined ||
      writings.some(
        ({ run, said }) =>
          said.length === whole.length && whole.startsWith(said.head) && enclosing(run, ({ id }) => id === this.id),
      )
    );
  }
}

export function returnsDirect({ record }: LiveRequest, toolMessage: Fields): boolean {
  return record.read().runs.some(({ facts }) => facts.returnsDirect && facts.toolCallId === toolMessage.tool_call_id);
}
