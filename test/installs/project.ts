import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { build } from 'esbuild';
import { CHECKOUT, newFolder } from './package.ts';
import { run, succeed } from './run.ts';

const { devDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
const sdkOf = (range) => [`@opentelemetry/sdk-node@${range}`, `@opentelemetry/exporter-trace-otlp-http@${range}`];

export const SDK_2 = sdkOf(devDependencies['@opentelemetry/sdk-node']);
export const SDK_3 = sdkOf('>=0.300.0 <0.400.0');
export const NEWEST_LANGCHAIN = ['@langchain/core@1', '@langchain/openai@1', '@langchain/langgraph@1'];

async function binFolderOf(major) {
  if (process.versions.node.startsWith(`${major}.`)) return dirname(process.execPath);
  return (await succeed(join(CHECKOUT, 'scripts/install-node.sh'), [String(major)])).trim();
}

/** A user's project on one major version of Node, with the files of app/ and, for each, a CommonJS twin. */
export async function newProject(nodeMajor) {
  const folder = newFolder();
  const PATH = (await binFolderOf(nodeMajor)) + delimiter + process.env.PATH;
  const apps = join(import.meta.dirname, 'app');
  cpSync(apps, folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
  await build({
    entryPoints: [
      ...readdirSync(apps).map((file) => join(apps, file)),
      join(CHECKOUT, 'test/support/loopback-only.ts'),
    ],
    entryNames: '[name]',
    bundle: true,
    packages: 'external',
    // The checkout's own would lead `first-text` to src/.
    tsconfigRaw: {},
    platform: 'node',
    outdir: folder,
    outExtension: { '.js': '.cjs' },
  });

  // An install needs the user's registry settings, but not those that `npm run` made for the checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache)$)|NODE_ENV$)/.test(name),
  );
  const installEnv = { ...Object.fromEntries(inherited), PATH };
  /** An application gets nothing of the caller's, so that no variable sends its telemetry elsewhere. */
  const appEnv = { PATH, NODE_OPTIONS: `--require "${join(folder, 'loopback-only.cjs')}"` };

  const manage = (manager, args) => succeed(manager, args, { cwd: folder, env: installEnv });

  return {
    folder,
    appEnv,
    manage,
    install: (args, npm = 'npm') => manage(npm, ['install', ...args]),
    versionOf: (name) => JSON.parse(readFileSync(join(folder, 'node_modules', name, 'package.json'), 'utf8')).version,
    node: (args, env) => run('node', args, { cwd: folder, env: { ...appEnv, ...env }, timeout: 120_000 }),
  };
}
