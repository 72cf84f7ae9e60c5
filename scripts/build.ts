import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { build, type Plugin } from 'esbuild';

/** Given a folder, the script builds there, and writes no declarations. */
const CODE_ONLY_FOLDER = process.argv[2];
const OUT = CODE_ONLY_FOLDER === undefined ? 'dist' : join(CODE_ONLY_FOLDER, 'dist');
const ENTRY_POINTS = {
  index: 'src/index.ts',
  register: 'src/register.ts',
  events: 'src/events/index.ts',
  browser: 'src/browser/index.ts',
};
/** What `register` loads by file name: the part that imports the peers, and what runs in other threads. */
const REGISTER_CORE = { 'register-core': 'src/register/core.ts' };
const REGISTER_THREADS = {
  'register-thread': 'src/register/export/thread.ts',
  'register-hooks': 'src/register/copies/esm-hooks.ts',
};
const ALL_DECLARATIONS = 'dist/declarations';
const RELATIVE_IMPORT = /(from |import ?\(?)(['"])(\.[^'"]*)\.ts\2/g;

/** Each entry point is one file: loading eighty modules would cost more than the rest of the import. */
async function bundle(format: 'esm' | 'cjs', entryPoints: Record<string, string>): Promise<void> {
  const extension = format === 'esm' ? '.js' : '.cjs';
  // `register` loads the main entry point, where a copy of its own would be loaded beside the application's.
  const shareIndex: Plugin = {
    name: 'share-index',
    setup: ({ onResolve }) =>
      onResolve({ filter: /^\.\.\/index\.ts$/ }, ({ importer }) =>
        relative(importer, REGISTER_CORE['register-core']) === ''
          ? { path: `./index${extension}`, external: true }
          : undefined,
      ),
  };
  await build({
    entryPoints,
    format,
    bundle: true,
    packages: 'external',
    target: 'node20',
    platform: 'node',
    outdir: OUT,
    outExtension: { '.js': extension },
    define: format === 'cjs' ? { 'import.meta.url': '__filename' } : {},
    plugins: [shareIndex],
    logLevel: 'warning',
  });
}

/** Writes the declarations that the entry points' types reach, once for each format. */
function writeDeclarations(): void {
  const tsc = ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.build.json', '--outDir', ALL_DECLARATIONS];
  execFileSync(process.execPath, tsc, { stdio: 'inherit' });

  const modules = new Set(Object.values(ENTRY_POINTS).map((path) => relative('src', path).replace(/\.ts$/, '')));
  for (const module of modules) {
    const text = readFileSync(join(ALL_DECLARATIONS, `${module}.d.ts`), 'utf8');
    for (const [, , , path = ''] of text.matchAll(RELATIVE_IMPORT)) modules.add(join(dirname(module), path));
    // A page has no Node types to declare this symbol.
    const lib = text.includes('Symbol.asyncDispose') ? '/// <reference lib="esnext.disposable" />\n' : '';
    for (const format of ['esm', 'cjs']) {
      const file = join('dist/types', format, `${module}.d.ts`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, lib + text.replace(RELATIVE_IMPORT, '$1$2$3.js$2'));
    }
  }
  // The same declarations describe the CommonJS build, once a manifest says that they are CommonJS.
  writeFileSync('dist/types/cjs/package.json', '{ "type": "commonjs" }\n');
  rmSync(ALL_DECLARATIONS, { recursive: true });
}

rmSync(OUT, { recursive: true, force: true });
await bundle('esm', { ...ENTRY_POINTS, ...REGISTER_CORE, ...REGISTER_THREADS, cli: 'src/report/cli.ts' });
await bundle('cjs', { ...ENTRY_POINTS, ...REGISTER_CORE });
chmodSync(join(OUT, 'cli.js'), 0o755);
if (CODE_ONLY_FOLDER === undefined) writeDeclarations();
