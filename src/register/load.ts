import { createRequire } from 'node:module';

export const API = '@opentelemetry/api';
export const SDK = '@opentelemetry/sdk-node';
export const CORE = '@langchain/core';

/** Loads a peer package, or another file of dist/, at a moment when a failure can be caught. */
export const load: NodeJS.Require = createRequire(import.meta.url);

let api: typeof import('@opentelemetry/api') | undefined;

export function loadApi(): typeof import('@opentelemetry/api') {
  api ??= load(API) as typeof import('@opentelemetry/api');
  return api;
}

export const loadSdk = (): typeof import('@opentelemetry/sdk-node') => load(SDK);

/** Loads one of the SDK's own dependencies, which pnpm lets only the SDK see. */
export function loadFromSdk<Exports>(name: string): Exports {
  return createRequire(load.resolve(SDK))(name);
}
