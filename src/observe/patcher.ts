// biome-ignore lint/suspicious/noExplicitAny: a patch passes on whatever its version of LangChain takes and returns.
export type Method = (this: any, ...args: any[]) => any;
export type Wrap = (original: Method) => Method;

/** Replaces methods, and puts them back. */
export class Patcher {
  private readonly undo: (() => void)[] = [];
  private patched = new WeakMap<object, Set<PropertyKey>>();
  private state = { isOn: true };

  /** False where there is no such method, or it cannot be replaced. */
  method(target: object | undefined, name: string, wrap: Wrap): boolean {
    const original = (target as Record<string, unknown> | undefined)?.[name];
    if (!target || typeof original !== 'function') return false;
    const { state } = this;
    const wrapped = wrap(original as Method);
    // Another tool may wrap ours, which then cannot be removed; it passes through instead.
    const value: Method = function (...args) {
      return (state.isOn ? wrapped : (original as Method)).apply(this, args);
    };
    return this.define(target, name, { value, writable: true });
  }

  /** Patches a method of an object that we came across, where its class defines it. */
  inherited(instance: object, name: string, wrap: Wrap): boolean {
    let owner: object | null = instance;
    while (owner && !Object.hasOwn(owner, name)) owner = Object.getPrototypeOf(owner);
    return owner !== null && (this.patched.get(owner)?.has(name) || this.method(owner, name, wrap));
  }

  define(target: object, name: string, descriptor: PropertyDescriptor): boolean {
    const names = this.patched.get(target) ?? new Set();
    if (names.has(name)) return true;
    const before = Object.getOwnPropertyDescriptor(target, name);
    if (
      !Reflect.defineProperty(target, name, {
        enumerable: before?.enumerable ?? false,
        configurable: true,
        ...descriptor,
      })
    ) {
      return false;
    }
    this.patched.set(target, names.add(name));
    // An object made for one request is not kept for the sake of restoring it.
    const isLasting = typeof target === 'function' || Object.hasOwn(target, 'constructor') || !before;
    if (isLasting) this.undo.push(() => restore(target, name, descriptor, before));
    return true;
  }

  restore(): void {
    this.state.isOn = false;
    this.state = { isOn: true };
    this.patched = new WeakMap();
    for (const undo of this.undo.splice(0).reverse()) undo();
  }
}

function restore(target: object, name: string, ours: PropertyDescriptor, before: PropertyDescriptor | undefined): void {
  const current = Object.getOwnPropertyDescriptor(target, name);
  if (current?.value !== ours.value || current?.get !== ours.get) return;
  if (before) Object.defineProperty(target, name, before);
  else Reflect.deleteProperty(target, name);
}
