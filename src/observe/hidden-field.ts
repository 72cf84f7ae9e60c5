export interface HiddenField<Value> {
  get(owner: unknown): Value | undefined;
  set(owner: object, value: Value): void;
}

/** A constructor that returns an object makes that object the `this` of its subclass's constructor. */
class Owner {
  constructor(owner: object) {
    // biome-ignore lint/correctness/noConstructorReturn: see above.
    return owner;
  }
}

/**
 * A private field on objects that are not ours. Nobody else can see it, as with a `WeakMap`; but a long-lived `WeakMap`
 * keeps its values through the collections of young objects, which makes every request dearer to collect.
 */
export function hiddenField<Value>(): HiddenField<Value> {
  class Field extends Owner {
    #value: Value | undefined;

    static get(owner: unknown): Value | undefined {
      return typeof owner === 'object' && owner !== null && #value in owner ? owner.#value : undefined;
    }

    static set(owner: object, value: Value): void {
      (#value in owner ? owner : new Field(owner)).#value = value;
    }
  }
  return Field;
}
