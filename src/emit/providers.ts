import type { MeterProvider, TracerProvider } from '@opentelemetry/api';
import { shared } from '../shared-state.ts';

export interface Providers {
  tracer?: TracerProvider | undefined;
  meter?: MeterProvider | undefined;
}

/** What an SDK gave the enabled instrumentations. Where it gave none, the global one is used. */
export const providers = shared<Providers>('providers', () => ({}));

/** Muted, no span or metric is made: the figures would be wrong. */
export const output = shared('output', () => ({ isMuted: false }));
