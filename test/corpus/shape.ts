import type { ChatOpenAI } from '@langchain/openai';
import type { Status } from 'first-text';
import type { Reply } from '../../examples/scripted/script.ts';

/** Puts a piece of text before the user. `kind` is the event type or field that a server sends it under. */
export type Show = (text: string, kind?: string) => void;

export type App = (show: Show) => Promise<unknown>;

/** Real adapters on the scripted server. A model plays its replies in turn, and then repeats the last. */
export interface Models {
  model(name: string, ...replies: Reply[]): ChatOpenAI;
  modelWith(fields: object, name: string, ...replies: Reply[]): ChatOpenAI;
}

/** What is true of one request. Times are virtual milliseconds from the application's start. */
export interface Truth {
  /** The whole reply as the user reads it. With the status `error` it is an apology, which has no answer mark. */
  text: string;
  /** When the first piece of `text` is shown. */
  shownAt: number;
  /** When a `json` body is sent, if that is later. */
  collectedAt?: number;
  /** The model that wrote `text`, if one did in this request. */
  model?: string;
  /** `completed` by default. */
  status?: Status;
  /** When the request began, if it is not the application's first. */
  askedAt?: number;
}

/** To add one, put it in the default export of any file in `fitted/` or `held-out/`. */
export interface Shape {
  name: string;
  /** How the server sends what is shown. */
  format: 'sse' | 'ndjson' | 'text' | 'json';
  /** A list where the application serves several requests in turn. */
  truth: Truth | Truth[];
  /** Runs before the clock starts, so it may warm a cache. */
  build(models: Models): App | Promise<App>;
}
