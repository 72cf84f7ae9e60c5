/** A response of HTTP/1, or a stream of HTTP/2. */
export interface Outgoing {
  readonly destroyed: boolean;
  readonly writableEnded: boolean;
  /** HTTP/1's. */
  readonly statusCode?: number;
  /** The headers as HTTP/1 sent them. `getHeader` does not know of those that were given to `writeHead`. */
  readonly _header?: string | null;
  /** HTTP/2's. */
  readonly sentHeaders?: Record<string, unknown>;
  readonly aborted?: boolean;
}

const HEADER_LINES = {
  'content-type': /\ncontent-type: *(.*)/i,
  'content-encoding': /\ncontent-encoding: *(.*)/i,
  'content-location': /\ncontent-location: *(.*)/i,
};

export function sentHeader({ sentHeaders, _header }: Outgoing, name: keyof typeof HEADER_LINES): string | undefined {
  if (_header) return HEADER_LINES[name].exec(_header)?.[1];
  for (const key in sentHeaders) if (key.toLowerCase() === name) return sentHeaders[key]?.toString();
  return undefined;
}

export function sentStatus({ statusCode, sentHeaders }: Outgoing): number {
  return statusCode ?? Number(sentHeaders?.[':status'] ?? 200);
}

/** Whether the connection broke before the response ended. Node itself ends an HTTP/2 stream that its client has reset. */
export function isCutOff({ aborted, destroyed, writableEnded }: Outgoing): boolean {
  return aborted === true || (destroyed && !writableEnded);
}
