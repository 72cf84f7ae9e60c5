import type { Attributes } from '@opentelemetry/api';
import type { CountTokens } from './derive/tokens/tally.ts';
import { warnOnce } from './emit/diagnostics.ts';
import { shared } from './shared-state.ts';

/** What an `answerFrom` predicate is told about a model call. */
export interface CallInfo {
  runName: string;
  model: string | undefined;
  provider: string | undefined;
  /** The nearest graph node. */
  node: string | undefined;
  agent: string | undefined;
  tags: readonly string[];
  metadata: Readonly<Record<string, unknown>>;
}

/** Which calls may be the answer. Where several fields are given, all must match. */
export type AnswerFrom =
  { node?: string; agent?: string; tag?: string; runName?: string } | ((call: CallInfo) => boolean);

export type Redact = (text: string) => string;

/** What can be set for the whole process, and again for one request. */
export interface Defaults {
  /** Which model call is the answer. Without it, the answer is the call that the output came from. */
  answerFrom?: AnswerFrom | undefined;
  /** Gets the answer's text so far, and parsed structured output, until it first returns true. */
  isUseful?: ((text: string, partial?: Record<string, unknown>) => boolean) | undefined;
  /** A real tokenizer, in place of the built-in estimate. */
  countTokens?: CountTokens | undefined;
  /** Exports prompts and replies. Off unless `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT` is true. */
  captureContent?: boolean | undefined;
  /** Every captured text goes through it. If it throws, the call's content is not exported. */
  redact?: Redact | undefined;
  /** Keys of LangChain's `metadata` to copy to the request's span. By default, those in `FIRST_TEXT_METADATA_KEYS`. */
  metadataKeys?: readonly string[] | undefined;
  /** A stream that nobody reads for this long, while nothing runs, ends as `abandoned`. Default 60 s. */
  idleTimeoutMs?: number | undefined;
}

export interface ProcessOptions extends Defaults {
  /** Default true, unless `FIRST_TEXT_HTTP` is false: the HTTP exchange that a model runs in is the request. */
  http?: boolean | undefined;
}

export type IncomingHeaders =
  { get(name: string): string | null | undefined } | Record<string, string | string[] | undefined>;

export interface RequestOptions<Chunk = unknown> extends Defaults {
  /** Reads chunks of a shape that we do not know. Return nothing for a chunk that has no answer text. */
  getText?(chunk: Chunk): string | null | undefined;
  /** The incoming request's headers, for `traceparent` and `x-request-id`. */
  headers?: IncomingHeaders | undefined;
  requestId?: string | undefined;
  /** Tells an abort from an error. We never abort anything. */
  signal?: AbortSignal | undefined;
  /** Added to the request's span. */
  attributes?: Attributes | undefined;
  /** A `performance.now()` reading, if the wait began before this call. */
  startTime?: number | undefined;
  /** The tools before any pre-filtering. */
  allTools?: readonly unknown[] | undefined;
}

/** What holds for a whole request, whichever of its wrappers or handlers was given it. */
export type RequestSettings = Defaults & Pick<RequestOptions, 'attributes' | 'allTools'>;

export const DEFAULT_IDLE_TIMEOUT_MS = 60_000;

/** What the enabled instrumentations have set. Undefined while there is none. */
export const settings = shared<{ defaults: ProcessOptions | undefined }>('settings', () => ({ defaults: undefined }));

/** `options`, with what they leave unset taken from `fallback`. */
export function filled<Options extends object>(options: Options, fallback: Partial<Options>): Options {
  const result = { ...fallback } as Options;
  for (const key in options) if (options[key] !== undefined) result[key] = options[key];
  return result;
}

/** What the environment asks for, where no option says otherwise. */
export function environmentDefaults(): ProcessOptions {
  const variables = globalThis.process?.env ?? {};
  const capture = variables.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? '';
  const answerFrom = variables.FIRST_TEXT_ANSWER_FROM;
  return {
    http: !/^(false|0)$/i.test(variables.FIRST_TEXT_HTTP?.trim() ?? ''),
    captureContent: /^(true|span_only|span_and_event)$/i.test(capture.trim()),
    metadataKeys: variables.FIRST_TEXT_METADATA_KEYS?.match(/[^\s,]+/g) ?? undefined,
    answerFrom: answerFrom?.trim() ? parseAnswerFrom(answerFrom) : undefined,
  };
}

function parseAnswerFrom(variable: string): AnswerFrom | undefined {
  const [, field, name] = /^(node|agent|tag|runName):\s*(.+)$/.exec(variable.trim()) ?? [];
  if (field) return { [field]: name };
  warnOnce('FIRST_TEXT_ANSWER_FROM is ignored: it must be node:, agent:, tag: or runName: and then a name');
  return undefined;
}
