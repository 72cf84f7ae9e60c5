/** How server-sent events begin. A lone `id:` line or a line of colons is more likely text. */
const FRAME =
  /^(?:data: ?[{["]|data:.*\r?\n\r?\n|event: ?[\w|:./-]+\r?\n(?:data:|id:|$)|id:.*\r?\n(?:event|data):|(?::(?: .*)?|retry: ?\d+)\r?\n\r?\n)/;

export function looksLikeSse(text: string): boolean {
  return FRAME.test(text);
}

export function parseSseData(data: string): unknown {
  if (!/^[{["]/.test(data)) return data;
  try {
    return JSON.parse(data);
  } catch {
    return data;
  }
}
