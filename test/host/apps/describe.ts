const ID = /[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{12}/g;
const TIME = /\d{4}-?\d\d-?\d\dT[\d:.]+Z/g;
const CLOCK_FIELD = /(^timestamp|[tT]ime)$/;
/** These lead to a whole graph or client, and are compared by their class alone. */
const OPAQUE = /Saver$|Client|Tracer$|^RunTree$|^Abort|Handler$|^IterableReadable/;

/** All that an application can see of a value: classes, hidden fields and symbols too, but not its ids and times. */
export function describe(value, depth = 7) {
  if (typeof value === 'string') return value.replace(ID, 'ID').replace(TIME, 'TIME');
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Uint8Array) return describe(new TextDecoder().decode(value));
  // Which of these a read meets depends on the very microtask in which its reader lets go.
  if (/Releasing reader|reader is not attached/.test(value.message)) return 'released';
  if (value instanceof Error) return `${value.name}: ${describe(value.message)}`;
  const className = value.constructor?.name ?? 'bare';
  if (depth === 0 || OPAQUE.test(className)) return className;
  if (Array.isArray(value)) return value.map((item) => describe(item, depth - 1));
  const fields = Reflect.ownKeys(value).map((key) => [
    describe(String(key)),
    CLOCK_FIELD.test(String(key)) ? 'TIME' : describe(value[key], depth - 1),
  ]);
  return { className, ...Object.fromEntries(fields) };
}
