import { types } from 'node:util';
import { isSupported, sayUnsupported } from './copies/core-copy.ts';
import { traceEveryCopy } from './copies/trace-every-copy.ts';
import { sendBeforeEnding } from './ending.ts';
import { Outbox } from './export/outbox.ts';
import { CORE, load } from './load.ts';
import { findPeers } from './peers.ts';
import { sayFailure, sayOnce } from './say-once.ts';
import { isSdkDisabled } from './sdk/environment.ts';
import { hasTracerProvider } from './sdk/give-way.ts';
import { startSdk } from './sdk/start-sdk.ts';

type Core = typeof import('./core.ts');

const isEsmBuild = !import.meta.url.endsWith('.cjs');

export function start(): void {
  const { core, hasApi, lacking } = findPeers();
  const sayLacking = (): void => sayOnce(`exports nothing until you run: npm install ${lacking.join(' ')}`);
  if (core && !isSupported(core)) {
    sayUnsupported(core);
    return;
  }
  if (!core || !hasApi) {
    sayLacking();
    return;
  }

  const needsSdk = !hasTracerProvider() && !isSdkDisabled();
  if (needsSdk && lacking.length > 0) sayLacking();
  // First, so that the export thread loads its SDK while this thread loads LangChain.
  const outbox = needsSdk && lacking.length === 0 ? new Outbox() : undefined;

  const loaded = loadCore();
  const { FirstTextInstrumentation, MODULE_PATHS } = loaded;
  const instrumentation = new FirstTextInstrumentation();
  if (outbox) sendBeforeEnding(outbox, startSdk(outbox), () => instrumentation.endOpenRequests());
  // A TypeScript loader may have turned our ESM build into CommonJS, and so given us LangChain's CommonJS build.
  const tracedEsmFolder = types.isModuleNamespaceObject(loaded) ? core.folder : undefined;
  traceEveryCopy({ modulePaths: MODULE_PATHS, tracedEsmFolder }, (modules) =>
    instrumentation.manuallyInstrument(...modules),
  );
  // An application that imports us has its other imports resolved by now, unseen by the hooks. This one passes them.
  if (!tracedEsmFolder && isEsmBuild) import(`${CORE}/runnables`).catch(sayFailure);
}

/** Loads the build of our own format, which the application most likely uses too, and without waiting. */
function loadCore(): Core {
  if (isEsmBuild) {
    try {
      return load('./register-core.js');
    } catch {
      // Node cannot `require` ESM where that is switched off, or while an `import()` of the same files is under way.
    }
  }
  return load('./register-core.cjs');
}
