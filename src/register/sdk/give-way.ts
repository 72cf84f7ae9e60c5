import type { ProxyTracerProvider, Tracer, TracerProvider } from '@opentelemetry/api';
import { SCOPE_NAME } from '../../attributes.ts';
import { loadApi } from '../load.ts';

/** Where every copy of the API keeps the global providers, the context manager and the propagator. */
const REGISTRY = Symbol.for('opentelemetry.js.api.1');
type Registry = Record<string, unknown>;
const globals = globalThis as { [REGISTRY]?: Registry };

export function hasTracerProvider(): boolean {
  const provider = loadApi().trace.getTracerProvider() as Partial<ProxyTracerProvider>;
  return !provider.getDelegateTracer || provider.getDelegateTracer(SCOPE_NAME) !== undefined;
}

/** The API keeps the first SDK and refuses the next. This lets the application's replace what `register` sets up. */
export function giveWayToLaterSdk(register: () => void): void {
  const taken = Object.keys(globals[REGISTRY] ?? {});
  register();
  const registry = globals[REGISTRY] ?? {};
  const ours = Object.keys(registry).filter((slot) => ![...taken, 'version', 'diag'].includes(slot));
  if (ours.includes('trace')) makeTracersFollow(globalProvider());
  if (ours.length > 0) makeReplaceable(registry, ours);
}

/**
 * To register, the API assigns the registry to its global again, and then fills the slot if that is empty. To look
 * something up, it only reads the global. So our slots look empty from such an assignment until the global is next read.
 * Wrapping `setGlobalTracerProvider` would miss the API's other copies, such as its ESM build or a bundled one.
 */
function makeReplaceable(registry: Registry, slots: string[]): void {
  let isRegistering = false;
  watch(globals, REGISTRY, {
    get: (value) => {
      isRegistering = false;
      return value;
    },
    set: () => {
      isRegistering = true;
    },
  });
  for (const slot of slots) {
    let isOurs = true;
    watch(registry, slot, {
      get: (value) => (isOurs && isRegistering ? undefined : value),
      set: () => {
        isOurs = false;
      },
    });
  }
}

function watch(owner: object, key: PropertyKey, on: { get(value: unknown): unknown; set(): void }): void {
  let value: unknown = Reflect.get(owner, key);
  Object.defineProperty(owner, key, {
    get: () => on.get(value),
    set: (next: unknown) => {
      value = next;
      on.set();
    },
  });
}

/** Modules take their tracer as they load, often before the application starts its SDK. Each span asks anew. */
function makeTracersFollow(ours: TracerProvider): void {
  const ownTracer = ours.getTracer.bind(ours);
  ours.getTracer = (...scope): Tracer => {
    const own = ownTracer(...scope);
    return new Proxy(own, {
      get(_, key): unknown {
        const provider = globalProvider();
        const tracer = provider === ours ? own : provider.getTracer(...scope);
        const member: unknown = Reflect.get(tracer, key);
        return typeof member === 'function' ? member.bind(tracer) : member;
      },
    });
  };
}

function globalProvider(): TracerProvider {
  const provider = loadApi().trace.getTracerProvider();
  return (provider as Partial<ProxyTracerProvider>).getDelegate?.() ?? provider;
}
