import type { RunId } from '../record/runs.ts';

/** Finds a model call by an id or an object that goes with its text, without keeping the object alive. */
export class CallIndex {
  private byId: Map<string, RunId> | undefined;
  private byObject: WeakMap<object, RunId> | undefined;

  set(key: string | object, call: RunId): void {
    if (typeof key === 'string') {
      this.byId ??= new Map();
      this.byId.set(key, call);
    } else {
      this.byObject ??= new WeakMap();
      this.byObject.set(key, call);
    }
  }

  get(key: unknown): RunId | undefined {
    return typeof key === 'string' ? this.byId?.get(key) : this.byObject?.get(key as object);
  }
}
