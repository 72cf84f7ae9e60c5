import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import { afterAll, onTestFinished } from 'vitest';
import { STATUS } from '../../src/attributes.ts';
import { isRequest, textOf } from '../../src/report/span.ts';
import { succeed } from '../installs/run.ts';

const CHECKOUT = resolve(import.meta.dirname, '../..');
const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
const PACKAGES = Object.keys({ ...dependencies, ...peerDependencies }).concat('tsx');
export const REGISTER = ['--import', 'first-text/register'];

const scratch = mkdtempSync(join(tmpdir(), 'first-text-register-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// `register` finds its other files in dist/, so it runs only as built. The checkout's own dist/ may be stale.
const built = join(scratch, 'first-text');
await succeed(process.execPath, ['--import', 'tsx', 'scripts/build.ts', built], { cwd: CHECKOUT });
cpSync(join(CHECKOUT, 'package.json'), join(built, 'package.json'));
const loopbackOnly = join(scratch, 'loopback-only.cjs');
await build({ entryPoints: [join(CHECKOUT, 'test/support/loopback-only.ts')], outfile: loopbackOnly });

export const statusesIn = (receiver) =>
  receiver
    .spans()
    .filter(isRequest)
    .map((span) => textOf(span, STATUS));

/** A user's project that holds apps/, the built package, and links to the checkout's packages. It needs no registry. */
export function newProject({ without = [] } = {}) {
  const folder = mkdtempSync(join(scratch, 'project-'));
  const inProject = (path) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    return join(folder, path);
  };
  const link = (name, under = '.') =>
    symlinkSync(join(CHECKOUT, 'node_modules', name), inProject(`${under}/node_modules/${name}`));
  cpSync(join(import.meta.dirname, 'apps'), folder, { recursive: true });
  cpSync(built, inProject('node_modules/first-text'), { recursive: true });
  for (const name of PACKAGES.filter((needed) => !without.includes(needed))) link(name);

  /** `printed` resolves at the first output, and `ended` to how the program ended. */
  function start(args, env) {
    const options = { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] };
    const child = spawn(process.execPath, ['--require', loopbackOnly, ...args], options);
    onTestFinished(() => void child.kill('SIGKILL'));
    let stdout = '';
    child.stdout.on('data', (data) => {
      stdout += data;
    });
    const ended = Promise.all([text(child.stderr), once(child, 'close')]).then(([stderr, [code, signal]]) => ({
      code,
      signal,
      stdout,
      stderr,
    }));
    return { child, printed: once(child.stdout, 'data'), ended };
  }

  return {
    folder,
    link,
    start,
    node: (args, env) => start(args, env).ended,
    /** Installs another copy of one of the checkout's packages in the folder `under`, perhaps as another version. */
    copy(name, under, version) {
      const target = inProject(`${under}/node_modules/${name}`);
      const filter = (path) => !/\.(map|d\.c?ts)$/.test(path);
      cpSync(join(CHECKOUT, 'node_modules', name), target, { recursive: true, filter });
      const manifest = JSON.parse(readFileSync(join(target, 'package.json'), 'utf8'));
      writeFileSync(
        join(target, 'package.json'),
        JSON.stringify({ ...manifest, version: version ?? manifest.version }),
      );
      for (const dependency of Object.keys(manifest.dependencies ?? {})) link(dependency, under);
    },
  };
}
