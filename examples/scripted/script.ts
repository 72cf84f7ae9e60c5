import type { IncomingHttpHeaders } from 'node:http';

export type ChatProtocol = 'openai' | 'responses' | 'anthropic' | 'gemini' | 'ollama';

export interface ScriptedRequest {
  protocol: ChatProtocol | 'embeddings';
  model: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

export interface Usage {
  /** Includes `cacheRead` and `cacheCreation`. */
  input: number;
  /** Includes `reasoning`. */
  output: number;
  cacheRead?: number;
  cacheCreation?: number;
  reasoning?: number;
}

export interface ToolCall {
  name: string;
  /** JSON. An array is streamed piece by piece, where the protocol can. */
  args: string | string[];
}

/** An empty `text` is the blank chunk that providers open with. */
export type Content = { text: string } | { reasoning: string } | { tool: ToolCall };

export type Step =
  | Content
  /** A delay in milliseconds, or a gate. */
  | { wait: number | (() => Promise<unknown>) }
  /** Sent where the protocol puts it, wherever it stands in the script. */
  | { usage: Usage }
  /** An error inside the stream. It ends the reply. */
  | { fail: string }
  /** Bytes as they are. A script with these and no content gets no closing frames. */
  | { raw: string };

export type Reply = Step[] | { status: number; headers?: Record<string, string>; delayMs?: number };

/** One reply in one provider's format. Each method but `whole` returns the bytes to write. */
export interface Wire {
  contentType: string;
  send(content: Content): string;
  fail(message: string): string;
  end(): string;
  /** The body of the reply to a request that did not ask for a stream. */
  whole(): unknown;
}

/** The script's content, added up. */
export interface Message {
  /** The reply stopped at the limit on output tokens. */
  isCutOff?: boolean;
  id: string;
  model: string;
  text: string;
  reasoning: string;
  tools: (ToolCall & { id: string })[];
  usage: Usage | undefined;
}

export function piecesOf(tool: ToolCall): string[] {
  return [tool.args].flat();
}

export function argumentsOf(tool: ToolCall): string {
  return piecesOf(tool).join('');
}

export function dataFrame(data: unknown): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

export function eventFrame(type: string, fields: object = {}): string {
  return `event: ${type}\n${dataFrame({ type, ...fields })}`;
}
