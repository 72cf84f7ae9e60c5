// biome-ignore lint/suspicious/noExplicitAny: a patch passes on whatever its version of LangChain takes and returns.
export type Method = (this: any, ...args: any[]) => any;
export type Wrap = (original: Method) => Method;

interface Change {
  ours: PropertyDescriptor;
  before: PropertyDescriptor | undefined;
}

/** Replaces methods, and puts them back. A class or an object that was made for one request is not kept for that. */
export class Patcher {
  private changes = new WeakMap<object, Map<string, Change>>();
  private readonly targets = new Set<WeakRef<object>>();
  private readonly collected = new FinalizationRegistry<WeakRef<object>>((target) => this.targets.delete(target));
  private state = { isOn: true };

  /** False where there is no such method, or it cannot be replaced. */
  method(target: object | undefined, name: string, wrap: Wrap): boolean {
    const original = (target as Record<string, unknown> | undefined)?.[name];
    if (!target || typeof original !== 'function') return false;
    if (this.changes.get(target)?.has(name)) return true;
    const { state } = this;
    const wrapped = wrap(original as Method);
    // Another tool may wrap ours, which then cannot be removed; it passes through instead.
    const value: Method = function (...args) {
      return (state.isOn ? wrapped : (original as Method)).apply(this, args);
    };
    // Middleware and `promisify` read these.
    Object.defineProperties(value, { name: { value: original.name }, length: { value: original.length } });
    return this.define(target, name, { value, writable: true });
  }

  /** Patches a method of an object that we came across, where its class defines it. */
  inherited(instance: object, name: string, wrap: Wrap): boolean {
    return this.method(ownerOf(instance, name), name, wrap);
  }

  define(target: object, name: string, ours: PropertyDescriptor): boolean {
    const changes = this.changes.get(target) ?? new Map<string, Change>();
    if (changes.has(name)) return true;
    const before = Object.getOwnPropertyDescriptor(target, name);
    const descriptor = { enumerable: before?.enumerable ?? false, configurable: true, ...ours };
    if (!Reflect.defineProperty(target, name, descriptor)) return false;
    if (changes.size === 0) {
      const reference = new WeakRef(target);
      this.targets.add(reference);
      this.collected.register(target, reference);
    }
    this.changes.set(target, changes.set(name, { ours, before }));
    return true;
  }

  restore(): void {
    this.state.isOn = false;
    this.state = { isOn: true };
    for (const reference of this.targets) {
      const target = reference.deref();
      if (target) for (const [name, change] of this.changes.get(target) ?? []) restore(target, name, change);
    }
    this.targets.clear();
    this.changes = new WeakMap();
  }
}

/** The object in the prototype chain that has the property. */
export function ownerOf(instance: object, name: string): object | undefined {
  let owner: object | null = instance;
  while (owner && !Object.hasOwn(owner, name)) owner = Object.getPrototypeOf(owner);
  return owner ?? undefined;
}

function restore(target: object, name: string, { ours, before }: Change): void {
  const current = Object.getOwnPropertyDescriptor(target, name);
  if (current?.value !== ours.value || current?.get !== ours.get) return;
  if (before) Object.defineProperty(target, name, before);
  else Reflect.deleteProperty(target, name);
}
