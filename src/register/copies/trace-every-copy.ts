import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import { load } from '../load.ts';
import { isAtLeast, type Package } from '../packages.ts';
import { sayOnce } from '../say-once.ts';
import { copyHolding, filesToPatch, isSupported, sayUnsupported } from './core-copy.ts';
import * as hooks from './esm-hooks.ts';

/** `getModules` is called only for the first file that is loaded from each build of each copy. */
type OnFile = (file: string, extension: 'js' | 'cjs', getModules: (copy: Package) => object[]) => void;

/**
 * Each installed copy of LangChain's core has an ESM and a CommonJS build, with classes of their own. This hands a build's
 * modules to `instrument` when the application first loads it, before it can be used. An unused build is not loaded.
 */
export function traceEveryCopy(settings: hooks.Settings, instrument: (modules: object[]) => void): void {
  const seen = new Set<string>();
  const onFile: OnFile = (file, extension, getModules) => {
    try {
      const copy = copyHolding(file, extension);
      const build = `${copy?.folder} ${extension}`;
      if (!copy || seen.has(build)) return;
      seen.add(build);
      if (isSupported(copy)) instrument(getModules(copy));
      else sayUnsupported(copy);
    } catch (error) {
      sayOnce(`does not trace one copy of LangChain: ${String(error).split('\n')[0]}`);
    }
  };
  watchCommonJs((file) =>
    onFile(file, 'cjs', (copy) => filesToPatch(copy, settings.modulePaths, 'require').map((path) => load(path))),
  );
  watchEsm(settings, (file, modules) => onFile(file, 'js', () => modules));
}

/** Tells of the files that are loaded already, and of each file of core that a later `require` asks for. */
function watchCommonJs(onLoaded: (file: string) => void): void {
  const prototype = Module.prototype as unknown as { load(file: string, ...rest: unknown[]): unknown };
  const original = prototype.load;
  let isInsideCore = false;
  prototype.load = function (file, ...rest): unknown {
    // Core's files require each other, and more can safely be loaded only once the outermost is complete.
    if (isInsideCore || !copyHolding(file, 'cjs')) return original.call(this, file, ...rest);
    isInsideCore = true;
    try {
      const result = original.call(this, file, ...rest);
      onLoaded(file);
      return result;
    } finally {
      isInsideCore = false;
    }
  };
  for (const file of Object.keys(load.cache)) onLoaded(file);
}

function watchEsm(settings: hooks.Settings, onImported: (file: string, modules: object[]) => void): void {
  Object.defineProperty(globalThis, Symbol.for(hooks.ON_IMPORTED), { value: onImported });
  const { registerHooks } = Module as { registerHooks?(hooks: object): void };
  // These hooks need no thread of their own, but early versions of them broke beside other loaders.
  if (registerHooks && isAtLeast(process.versions.node, '24.12')) {
    hooks.initialize(settings);
    registerHooks({ resolve: hooks.resolve, load: hooks.load });
  } else {
    Module.register(pathToFileURL(load.resolve('./register-hooks.js')), { data: settings });
  }
}
