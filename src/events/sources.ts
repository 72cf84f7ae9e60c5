import type { Fields } from '../fields.ts';
import type { Source } from '../observe/langchain/decode/read-chunk.ts';
import type { RequestOptions } from '../options.ts';

/** A model call behind a traced stream. */
export interface CallOrigin {
  readonly id: string;
  readonly node: string | undefined;
  /** Whether `answerFrom` matches it. Undefined where there is no `answerFrom`. */
  readonly isSelected: boolean | undefined;
  /** It is tagged `nostream`. */
  readonly isUnstreamed: boolean;
  readonly isStructured: boolean;
  /** What it has written so far. */
  readonly said: { readonly rawLength: number; readonly rawHead: string; readonly commentaryEnd: number };
  isRunning(): boolean;
  /** Whether the object is its JSON, with no field that another step has added. */
  gave(object: Fields): boolean;
}

/** A graph that we saw run behind the stream. */
export interface SeenGraph {
  /** The stream mode, where there is just one: the chunks then do not name it. */
  readonly onlyMode: unknown;
  /** What its final state has for the user. Undefined until it has completed. */
  readonly reply: string | undefined;
  /** Whether a reply that the application passed on is one that the graph did not end with: a draft, or an earlier turn's. */
  isOutdated(text: string): boolean;
}

/** The facts that chat events may use of the runs behind a stream. None of them is inferred. */
export interface StreamSources {
  readonly getText: RequestOptions['getText'];
  /** The node that `answerFrom` names. */
  readonly answerNode: string | undefined;
  /** The stream is a graph's own, with none of the application's code in between. */
  readonly isGraphsOwn: boolean;
  /** A graph, here or in another process, may be streaming its states. */
  readonly mayCarryState: boolean;
  readonly graph: SeenGraph | undefined;
  /** By a run id, or by one of the call's own messages. */
  callOf(key: unknown): CallOrigin | undefined;
  callOfChunk(message: Fields, source: Source): CallOrigin | undefined;
  callParsedInto(object: Fields): CallOrigin | undefined;
  /** The latest call whose text begins with exactly these characters. */
  callOpenedBy(text: string, isAllowed: (id: string) => boolean): CallOrigin | undefined;
  /** For a call that we did not see: what the envelope of its chunks says of it. */
  labelsOf(source: Partial<Source>): CallLabels;
  returnsDirect(toolMessage: Fields): boolean;
  warn(message: string): void;
}

export type CallLabels = Pick<CallOrigin, 'isSelected' | 'isUnstreamed'>;
