import type { MeterProvider, TracerProvider } from '@opentelemetry/api';
import { shared } from '../shared-state.ts';

export interface Providers {
  tracer?: TracerProvider | undefined;
  meter?: MeterProvider | undefined;
}

/** What an SDK gave the enabled instrumentations. Where it gave none, the global one is used. */
export const providers = shared<Providers>('providers', () => ({}));
