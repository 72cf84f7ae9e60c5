import type { MeterProvider, TracerProvider } from '@opentelemetry/api';
import { SCOPE_NAME, VERSION } from './attributes.ts';
import { guarded } from './emit/diagnostics.ts';
import { type Providers, providers } from './emit/providers.ts';
import { watchHttpClients } from './observe/http/clients.ts';
import { patchHttpServers } from './observe/http/patches.ts';
import { abandonAll, watchedRequests } from './observe/idle-watch.ts';
import { OWN_MODULES } from './observe/langchain/modules.ts';
import { otherCopies } from './observe/langchain/other-copies.ts';
import { patchLangChain } from './observe/langchain/patches.ts';
import { checkCore } from './observe/langchain/supported-core.ts';
import { Patcher } from './observe/patcher.ts';
import { environmentDefaults, filled, type ProcessOptions, settings } from './options.ts';
import { shared } from './shared-state.ts';

export interface FirstTextConfig extends ProcessOptions {
  /** Default true: LangChain is patched as soon as the instrumentation is constructed. */
  enabled?: boolean;
}

/** The patches stay while any of these is enabled. */
const enabled = shared('instrumentations', () => new Set<FirstTextInstrumentation>());
/** One for the process, so that no method is patched twice. */
const patcher = shared('patcher', () => new Patcher());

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
    if (enabled.has(this) || !checkCore()) return;
    enabled.add(this);
    applySettings();
    const found = guarded("finding the application's LangChain", otherCopies) ?? [];
    for (const modules of [...this.copies, ...found]) patchLangChain(modules, patcher);
  }

  disable(): void {
    if (!enabled.delete(this)) return;
    applySettings();
    if (enabled.size > 0) return;
    patcher.restore();
    for (const request of watchedRequests()) request.unpatched();
  }

  /** Patches a copy of LangChain that we do not import ourselves, such as one in a bundle. Takes its modules. */
  manuallyInstrument(...modules: object[]): void {
    this.copies.push(modules);
    if (enabled.has(this)) patchLangChain(modules, patcher);
  }

  /** Ends every open request as `abandoned`, at once. For a process that is about to end. */
  endOpenRequests(): void {
    abandonAll();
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
  let defaults = environmentDefaults();
  let given: Providers = { tracer: undefined, meter: undefined };
  for (const instrumentation of enabled) {
    defaults = filled(instrumentation.getConfig(), defaults);
    given = filled(instrumentation.providers, given);
  }
  settings.defaults = enabled.size > 0 ? defaults : undefined;
  Object.assign(providers, given);
  if (settings.defaults) guarded("watching Node's HTTP clients", () => watchHttpClients(patcher));
  if (settings.defaults?.http) guarded("patching Node's HTTP servers", () => patchHttpServers(patcher));
}
