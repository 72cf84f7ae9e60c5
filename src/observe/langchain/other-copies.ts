import { OWN_MODULES } from './modules.ts';

type Format = 'module' | 'commonjs';
const BOTH: Format[] = ['module', 'commonjs'];

/**
 * LangChain's ESM and CommonJS builds are separate classes, and we import only one. This finds those that the
 * application uses: the build for its entry point's format, and the CommonJS one if something has loaded it.
 */
export function otherCopies(): object[][] {
  // Through `process`, so that a bundler neither follows nor warns of these.
  const { createRequire } = process.getBuiltinModule('node:module');
  const inWorkingFolder = `${process.cwd()}/index.js`;
  // As Node resolves it: `node app` has no extension, and a command is a link.
  const entry = attempt(() => createRequire(inWorkingFolder).resolve(process.argv[1] ?? '')) ?? inWorkingFolder;
  const load = createRequire(entry);
  const fileOf = (path: string, format: Format): string => {
    const commonJs = load.resolve(`@langchain/core/${path}`);
    return format === 'module' ? commonJs.replace(/\.cjs$/, '.js') : commonJs;
  };
  const first = 'callbacks/manager';
  const isLoaded = attempt(() => fileOf(first, 'commonjs') in load.cache);
  // A bundle has no LangChain beside it to find.
  if (isLoaded === undefined) return [];

  const formats = new Set(formatsOf(entry));
  if (isLoaded) formats.add('commonjs');
  const own = OWN_MODULES[first] as { CallbackManager?: unknown };
  return [...formats]
    .filter((format) => load(fileOf(first, format)).CallbackManager !== own.CallbackManager)
    .map((format) => Object.keys(OWN_MODULES).map((path) => load(fileOf(path, format))));
}

function formatsOf(entry: string): Format[] {
  if (/\.m[jt]s$/.test(entry)) return ['module'];
  if (/\.c[jt]s$/.test(entry)) return ['commonjs'];
  if (/"type"\s*:\s*"module"/.test(manifestOf(entry) ?? '')) return ['module'];
  // Node runs such a file as ESM, and a TypeScript loader as CommonJS.
  return /^(import|export)\b/m.test(read(entry) ?? '') ? BOTH : ['commonjs'];
}

function manifestOf(path: string): string | undefined {
  const { dirname, join } = process.getBuiltinModule('node:path');
  const folder = dirname(path);
  return folder === path ? undefined : (read(join(folder, 'package.json')) ?? manifestOf(folder));
}

function read(file: string): string | undefined {
  return attempt(() => process.getBuiltinModule('node:fs').readFileSync(file, 'utf8'));
}

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
