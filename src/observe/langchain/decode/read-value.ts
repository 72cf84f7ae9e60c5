import { type Fields, isFields } from '../../../fields.ts';
import { BARE, MESSAGES } from '../../../record/passage.ts';
import { hasVisibleText } from '../../../record/text/visible.ts';
import { type Role, revived, roleNamed, roleOf } from './roles.ts';

// A state can hold anything, and is read again at every step: these bound the work.
const MAX_DEPTH = 4;
const MAX_ITEMS = 8;
const MAX_KEYS = 64;
const MAX_MESSAGES = 16;

/** Is told what a result, a state or a piece of either holds. `field` is the nearest field's name. */
export interface ValueVisitor {
  string(text: string, field: string): void;
  /** In a list, only the messages since the user's last are read, oldest first. */
  message(message: Fields, role: Role, field: string, isLast: boolean): void;
  object(object: Fields, field: string): void;
}

export function readValue(value: unknown, visitor: ValueVisitor, field = BARE, depth = 0): void {
  if (typeof value === 'string') visitor.string(value, field);
  if (!isFields(value) || depth > MAX_DEPTH) return;
  if (field === MESSAGES) readMessages(Array.isArray(value) ? value : [value], visitor);
  else if (Array.isArray(value))
    for (const item of value.slice(0, MAX_ITEMS)) readValue(item, visitor, field, depth + 1);
  else readObject(revived(value), visitor, field, depth);
}

/** An item of a `messages` list, in any of the forms that a graph takes. */
export function asMessage(item: unknown): Fields | undefined {
  if (!isFields(item)) return undefined;
  return Array.isArray(item) && roleNamed(item[0]) ? { role: item[0], content: item[1] } : revived(item);
}

function readObject(object: Fields, visitor: ValueVisitor, field: string, depth: number): void {
  const role = roleOf(object);
  if (role) visitor.message(object, role, field, true);
  if (role || 'pageContent' in object) return;
  // A node may return its update inside a Command.
  if (object.lg_name === 'Command') readValue(object.update, visitor, field, depth + 1);
  if (!isPlain(object)) return;

  visitor.object(object, field);
  let keys = 0;
  for (const key in object) {
    if (++keys > MAX_KEYS) return;
    // A getter may have effects.
    if (Object.getOwnPropertyDescriptor(object, key)?.get) continue;
    // An agent that answers with a structured response closes its messages with a note to itself.
    if (key === 'messages')
      readValue(object.structuredResponse ? undefined : object[key], visitor, MESSAGES, depth + 1);
    else if (key === 'structuredResponse') readValue(object[key], visitor, 'answer', depth + 1);
    else if (key !== '__interrupt__') readValue(object[key], visitor, key, depth + 1);
  }
}

function readMessages(list: unknown[], visitor: ValueVisitor): void {
  const turn: [Fields, Role, boolean][] = [];
  for (let index = list.length - 1; index >= 0 && index >= list.length - MAX_MESSAGES; index--) {
    const message = asMessage(list[index]);
    const role = message && roleOf(message);
    const isLast = index === list.length - 1;
    // Agents in a team report to each other as users with a name.
    if (role === 'user' && isLast && message?.name) turn.push([message, role, isLast]);
    if (role === 'user') break;
    if (role === 'assistant' || (role === 'tool' && isLast)) turn.push([message as Fields, role, isLast]);
  }
  for (const [message, role, isLast] of turn.reverse()) visitor.message(message, role, MESSAGES, isLast);
}

/** Instances of other classes may have getters with effects, so they are left alone. */
export function isPlain(object: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(object);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Whether parsed structured output holds anything yet. */
export function hasValue(value: unknown, depth = 0): boolean {
  if (typeof value === 'string') return hasVisibleText(value);
  if (!isFields(value)) return typeof value === 'number' || typeof value === 'boolean';
  return depth <= 2 * MAX_DEPTH && Object.values(value).some((item) => hasValue(item, depth + 1));
}
