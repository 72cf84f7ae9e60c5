import type { IoKind, RequestParameter, Status, TokenPart } from '../attributes.ts';
import type { Attempts } from './attempts.ts';
import type { Instant } from './clock.ts';
import type { Transcript } from './text/transcript.ts';
import type { Usage } from './usage.ts';

/**
 * - `exchange`: an HTTP request and its response.
 * - `wrapper`: `traceStream` or `traceRequest`.
 * - `code`, `edge`: the user's own functions, as steps of a chain or as a graph's conditional edges.
 * - `plumbing`: the framework's own sequences, retries and the like.
 * - `step`: framework work that has a name of its own, such as compiling.
 */
export type RunKind =
  'exchange' | 'wrapper' | 'graph' | 'node' | 'code' | 'edge' | 'plumbing' | 'step' | 'model' | 'tool' | 'io';

/** A run's place in its request's list of runs. */
export type RunId = number;

/** What an observer says of a run when it starts. */
export interface RunStart {
  readonly kind: RunKind;
  readonly name: string;
  /** A run with no such name has no span, unless it is the root. A model's span is named after the model. */
  readonly spanName?: string | undefined;
  readonly ioKind?: IoKind | undefined;
  /** The application itself named this work, with `pauseIO` or `frameworkStep`. */
  readonly isPause?: boolean | undefined;
  /** A graph that runs in another process. */
  readonly isRemote?: boolean | undefined;
  /** A node that runs none of the user's code. */
  readonly builtIn?: boolean | undefined;
  readonly toolCallId?: string | undefined;
  /** A tool whose result is the reply. */
  readonly returnsDirect?: boolean | undefined;
  /** Seen through callbacks alone, which do not show when a stream is read or dropped. */
  readonly byCallbacks?: boolean | undefined;
}

export function ioFacts(name: string, ioKind: IoKind): RunStart {
  return { kind: 'io', ioKind, name, spanName: name };
}

export type RequestParameters = Record<RequestParameter, number | string | undefined>;

/** Where a call's requests went. `provider` is whose API that is, as far as the address shows. */
export interface Endpoint {
  address: string;
  port: number;
  provider: string | undefined;
}

/** What an observer learns of a run while it goes on, or at its end. */
export interface RunDetails {
  /** The GenAI convention's name for what the run does. */
  operation?: string | undefined;
  provider?: string | undefined;
  model?: string | undefined;
  agent?: string | undefined;
  /** The call is a turn of an agent's loop, whether or not the agent has a name. */
  inAgent?: boolean | undefined;
  parameters?: RequestParameters | undefined;
  /** The call asked for a stream. */
  streamed?: boolean | undefined;
  endpoint?: Endpoint | undefined;
  /** The provider said that the reply failed, although nothing threw. */
  failedQuietly?: boolean | undefined;
  /** The caller asked for structured output. */
  structured?: boolean | undefined;
  /** The top-level keys of a reply that is JSON. */
  jsonKeys?: string[] | undefined;
  /** `answerFrom` matched this call. */
  selected?: boolean | undefined;
  /** The application tagged it so that its tokens are not streamed to the user. */
  unstreamed?: boolean | undefined;
  /** The application gave it a function of its own to be called with each token. */
  hasTokenCallback?: boolean | undefined;
  /** A cache gave the reply. */
  cached?: boolean | undefined;
  responseModel?: string | undefined;
  responseId?: string | undefined;
  finishReasons?: string[] | undefined;
  usage?: Usage | undefined;
  /** Another run reports this one's tokens. */
  countedElsewhere?: boolean | undefined;
  promptParts?: Record<TokenPart, number> | undefined;
  toolsUnfiltered?: number | undefined;
  prefixChange?: PrefixChange | undefined;
  /** A graph whose stream holds only what its nodes write to it on purpose. */
  streamsNotes?: boolean | undefined;
  /** An exchange whose response went through a compressor. */
  compressed?: boolean | undefined;
}

/** Where a prompt first differs from the one before it, which is where a provider's cache stops matching. */
export interface PrefixChange {
  changedIn: 'tools' | 'system';
  /** An estimate of the tokens before the difference. */
  stableTokens: number;
}

export interface Outcome {
  readonly status: Status;
  readonly errorName?: string;
  /** A signal ended it, so the same goes for all that ran inside. */
  readonly bySignal?: boolean;
}

export const COMPLETED: Outcome = { status: 'completed' };
export const ABANDONED: Outcome = { status: 'abandoned' };
export const FAILED_QUIETLY: Outcome = { status: 'error', errorName: 'ProviderError' };
export const INTERRUPTED: Outcome = { status: 'interrupted' };

/** One piece of work inside a request. */
export interface Run {
  readonly id: RunId;
  readonly kind: RunKind;
  readonly name: string;
  readonly facts: RunStart;
  readonly details: Readonly<RunDetails>;
  readonly parent: Run | undefined;
  /** In the order that they started. */
  readonly children: readonly Run[];
  readonly start: Instant;
  readonly end: Instant | undefined;
  readonly outcome: Outcome | undefined;
  /** When the run that took over from this failed one started. */
  readonly retriedAt: Instant | undefined;
  readonly attempts: Attempts | undefined;
  /** What a model call wrote, and when. */
  readonly said: Transcript<Instant> | undefined;
  /** How long a model call's reader held its chunks. */
  readonly callClock: { readonly heldMs: number } | undefined;
  /** A model call's first chunk. Absent where it did not stream. */
  readonly firstChunk: Instant | undefined;
  /** The first piece that other tools would call a token, and whether it was blank. */
  readonly firstToken: { at: Instant; blank: boolean } | undefined;
}

export interface Call extends Run {
  readonly said: Transcript<Instant>;
}

export function isCall(run: Run): run is Call {
  return run.kind === 'model';
}

/** `run` itself, or its nearest ancestor that matches. */
export function enclosing<Item extends { readonly parent: Item | undefined }>(
  run: Item | undefined,
  matches: (run: Item) => boolean,
): Item | undefined {
  let current = run;
  while (current && !matches(current)) current = current.parent;
  return current;
}

export function nodeOf(run: Run | undefined): Run | undefined {
  return enclosing(run, ({ kind }) => kind === 'node');
}

/** Whether the run only marks where a request, or a part of one, begins and ends. */
export function isBoundary({ kind }: { kind: RunKind }): boolean {
  return kind === 'wrapper' || kind === 'exchange';
}

export function isCutShort(outcome: Pick<Outcome, 'status'> | undefined): boolean {
  const status = outcome?.status;
  return status === 'error' || status === 'aborted' || status === 'abandoned';
}

export type Account = 'io' | 'app' | 'checkpoint' | 'scheduling' | 'framework';

/** Who is billed for the time that a run spends outside its children. */
export function accountOf({ kind, facts, parent }: Pick<Run, 'kind' | 'facts' | 'parent'>): Account {
  switch (kind) {
    case 'model':
    case 'tool':
      return 'io';
    case 'io':
      return facts.ioKind === 'checkpoint' && parent?.kind === 'graph' ? 'checkpoint' : 'io';
    case 'graph':
      return 'scheduling';
    case 'node':
      return facts.builtIn ? 'framework' : 'app';
    case 'plumbing':
    case 'step':
      return 'framework';
    default:
      return 'app';
  }
}

/** A tool call that carries structured output is the answer itself, not a step towards it. */
export function madeToolCall(call: Call): boolean {
  return call.said.calledTool && !call.details.structured;
}

/** The first answer text in `said`: for structured output, the first value. */
export function firstAnswer(said: Transcript<Instant>, structured: boolean | undefined): Instant | undefined {
  if (!structured) return said.firstText;
  // A model may answer a request for structured output in plain words.
  return said.firstValue ?? (said.isJson ? undefined : said.firstText);
}
