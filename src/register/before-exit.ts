import { setImmediate } from 'node:timers';

let isEmitting = false;

/** A request that is ended during `beforeExit` must give the event loop no more work, or Node would emit it again. */
export function isInBeforeExit(): boolean {
  return isEmitting;
}

/** To be called after the instrumentation is made, so that this listener comes before the one that ends its requests. */
export function watchBeforeExit(): void {
  process.prependListener('beforeExit', () => {
    isEmitting = true;
    // It runs only if the application finds more to do.
    setImmediate(() => {
      isEmitting = false;
    }).unref();
  });
}
