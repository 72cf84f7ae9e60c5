import { AsyncLocalStorage } from 'node:async_hooks';

/** Runs a function in the async context that this module was loaded in. A timer keeps its context alive, so it gets this one. */
export const outsideRequests = AsyncLocalStorage.snapshot();
