import { type Fields, isFields, stringOf } from '../../../fields.ts';

export type Role = 'assistant' | 'tool' | 'user' | 'system';

const ROLES = new Map<unknown, Role>([
  ['ai', 'assistant'],
  ['assistant', 'assistant'],
  // A Python server names a streamed piece after its class.
  ['AIMessageChunk', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
  ['human', 'user'],
  ['user', 'user'],
  ['system', 'system'],
  ['developer', 'system'],
]);

export function roleNamed(name: unknown): Role | undefined {
  return ROLES.get(name);
}

/** Who wrote `value`, if it is a message: LangChain's classes, their dictionaries, or `{ role, content }`. */
export function roleOf(value: Fields): Role | undefined {
  if (value.content === undefined) return undefined;
  return ROLES.get(value.type) ?? ROLES.get(value.role);
}

const SERIALISED_CLASS = /^(AI|Tool|Human|System)Message/;

/** `JSON.stringify` turns a message into a constructor call, which is how it arrives in SSE bytes. */
export function revived(value: Fields): Fields {
  if (value.lc !== 1 || !Array.isArray(value.id) || !isFields(value.kwargs)) return value;
  const type = SERIALISED_CLASS.exec(stringOf(value.id.at(-1)) ?? '')?.[1]?.toLowerCase();
  return type ? { ...value.kwargs, type } : value.kwargs;
}
