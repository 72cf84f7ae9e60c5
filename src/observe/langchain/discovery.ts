import { guarded } from '../../emit/diagnostics.ts';
import type { Fields } from '../../fields.ts';
import { ownerOf, type Patcher, type Wrap } from '../patcher.ts';
import type { Classes } from './modules.ts';
import { invoking, streaming } from './runnables.ts';

/** Patches the runnables that core does not export, as their instances turn up: graphs, classic chains, the user's own. */
export class Discovery {
  private readonly known = new WeakSet<object>();
  private readonly patcher: Patcher;
  private readonly base: object | undefined;
  /** These have patches of their own, or only pass a call on. */
  private readonly excepted: object[];

  constructor(classes: Classes, patcher: Patcher) {
    const { BaseChatModel, BaseLLM, StructuredTool, BaseRetriever, RunnableBinding } = classes;
    this.patcher = patcher;
    this.base = classes.Runnable?.prototype;
    this.excepted = [BaseChatModel, BaseLLM, StructuredTool, BaseRetriever, RunnableBinding].flatMap(
      (Class) => Class?.prototype ?? [],
    );
  }

  readonly runnable = (runnable: object): void => {
    const prototype = Object.getPrototypeOf(runnable);
    if (this.known.has(prototype)) return;
    if (prototype.invoke) this.known.add(prototype);
    else this.ownInvoke(runnable);
    guarded('patching a class', () => this.runnableClass(prototype));
  };

  readonly before: Wrap = (original) => {
    const discover = this.runnable;
    return function (...args) {
      discover(this);
      return original.apply(this, args);
    };
  };

  /** A class with no `invoke` method gives each instance one, which is not there until its constructor has returned. */
  private ownInvoke(runnable: object): void {
    const patch = (): unknown =>
      guarded('patching a class', () => this.patcher.inherited(runnable, 'invoke', invoking(0)));
    if (!patch()) queueMicrotask(patch);
  }

  runnableClass(prototype: Fields): void {
    if (this.excepted.some((base) => base === prototype || Object.prototype.isPrototypeOf.call(base, prototype)))
      return;
    // A node is made of several of these, and none is a run. Patching them all would only cost time.
    if (ownerOf(prototype, 'invoke')?.constructor.name === 'RunnableCallable') return;
    this.patcher.inherited(prototype, 'invoke', invoking(0));
    // The base class's yields the result of `invoke`.
    const streams = prototype._streamIterator !== (this.base as Fields | undefined)?._streamIterator;
    if (streams) this.patcher.inherited(prototype, '_streamIterator', streaming(this.patcher));
  }
}

/** Calls `discover` with each instance of a class as it is made. The constructor of all of LangChain's classes reads this. */
export function onConstruction(patcher: Patcher, prototype: object, discover: (instance: object) => void): void {
  patcher.define(prototype, 'lc_serializable_keys', {
    get(this: object): unknown {
      discover(this);
      return Reflect.get(Object.getPrototypeOf(prototype), 'lc_serializable_keys', this);
    },
  });
}
