import type { MeterProvider, TracerProvider } from '@opentelemetry/api';
import { SCOPE_NAME, VERSION } from './attributes.ts';
import { OWN_MODULES } from './langchain/classes.ts';
import { otherCopies } from './langchain/other-copies.ts';
import { patchLangChain, restoreLangChain } from './langchain/patches/index.ts';
import { watchedRequests } from './request/idle-watch.ts';
import { openRuns } from './request/open-runs.ts';
import { type Defaults, filled, settings, withEnvironment } from './request/options.ts';
import { shared } from './shared-state.ts';
import { guarded } from './telemetry/diagnostics.ts';
import { type Providers, providers } from './telemetry/providers.ts';

export interface FirstTextConfig extends Defaults {
  /** Default true: LangChain is patched as soon as the instrumentation is constructed. */
  enabled?: boolean;
}

/** LangChain stays patched while any of these is enabled. */
const enabled = shared('instrumentations', () => new Set<FirstTextInstrumentation>());

/** Traces every LangChain run in the process. It has the shape that SDK 2 and SDK 3 both take, and imports neither. */
export class FirstTextInstrumentation {
  readonly instrumentationName: string = SCOPE_NAME;
  readonly instrumentationVersion: string = VERSION;
  /** What an SDK gave this instrumentation. */
  readonly providers: Providers = {};
  private config: FirstTextConfig;
  private readonly copies: (readonly object[])[] = [Object.values(OWN_MODULES)];

  constructor(config: FirstTextConfig = {}) {
    this.config = { enabled: true, ...config };
    if (this.config.enabled) this.enable();
  }

  enable(): void {
    if (enabled.has(this)) return;
    enabled.add(this);
    applySettings();
    const found = guarded("finding the application's LangChain", () => otherCopies(false)) ?? [];
    for (const modules of [...this.copies, ...found]) patchLangChain(modules);
  }

  disable(): void {
    if (!enabled.delete(this)) return;
    applySettings();
    if (enabled.size === 0) restoreLangChain();
  }

  /** Patches a copy of LangChain that we do not import ourselves, such as one in a bundle. Takes its modules. */
  manuallyInstrument(...modules: object[]): void {
    this.copies.push(modules);
    if (enabled.has(this)) patchLangChain(modules);
  }

  /** Ends every open request as `abandoned`, at once. For a process that is about to end. */
  endOpenRequests(): void {
    const requests = new Set([...watchedRequests(), ...openRuns.all().map(({ request }) => request)]);
    for (const request of requests) guarded('ending a request', () => request.idle.drop());
  }

  getConfig(): FirstTextConfig {
    return this.config;
  }

  setConfig(config: FirstTextConfig): void {
    this.config = { enabled: true, ...config };
    applySettings();
  }

  setTracerProvider(provider: TracerProvider): void {
    this.providers.tracer = provider;
    applySettings();
  }

  setMeterProvider(provider: MeterProvider): void {
    this.providers.meter = provider;
    applySettings();
  }
}

/** A later registration adds to an earlier one, and does not undo what that one set. */
function applySettings(): void {
  let defaults: Defaults = {};
  let given: Providers = { tracer: undefined, meter: undefined };
  for (const instrumentation of enabled) {
    defaults = filled(instrumentation.getConfig(), defaults);
    given = filled(instrumentation.providers, given);
  }
  settings.defaults = withEnvironment(defaults);
  Object.assign(providers, given);
}
