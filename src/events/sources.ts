import type { Fields } from '../fields.ts';
import type { Source } from '../observe/langchain/decode/read-chunk.ts';
import type { RequestOptions } from '../options.ts';

/** A model call behind a traced stream. */
export interface CallOrigin {
  readonly id: string;
  readonly node: string | undefined;
  /** `answerFrom` does not match it. */
  readonly isRuledOut: boolean;
  /** It is tagged `nostream`. */
  readonly isUnstreamed: boolean;
  readonly isStructured: boolean;
  /** What it has written so far. */
  readonly said: { readonly rawLength: number; readonly rawHead: string; readonly commentaryEnd: number };
}

/** The graph whose stream is being read. */
export interface GraphStream {
  /** One of its modes is `updates` or `values`. */
  readonly carriesState: boolean;
  /** With one mode, the chunks do not name it. */
  readonly onlyMode: unknown;
  readonly isCompleted: boolean;
  /** What its final state has for the user. */
  readonly reply: string | undefined;
}

/** The facts that chat events may use of the runs behind a stream. None of them is inferred. */
export interface StreamSources {
  readonly getText: RequestOptions['getText'];
  /** The node that `answerFrom` names. */
  readonly answerNode: string | undefined;
  /** The stream is a graph's own, with none of the application's code in between. */
  readonly isGraphsOwn: boolean;
  readonly graph: GraphStream | undefined;
  /** By a run id, or by one of the call's own messages. */
  callOf(key: unknown): CallOrigin | undefined;
  callOfChunk(message: Fields, source: Source): CallOrigin | undefined;
  callParsedInto(object: Fields): CallOrigin | undefined;
  /** The latest call whose text begins with exactly these characters. */
  callOpenedBy(text: string, isAllowed: (id: string) => boolean): CallOrigin | undefined;
  warn(message: string): void;
}
