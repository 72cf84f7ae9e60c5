import { join } from 'node:path';
import { succeed } from '../installs/run.ts';

/** Runs one of apps/ from source, with no variable that could send anything elsewhere. Resolves to what it printed. */
export function runApp(name, ...args) {
  const flags = ['--expose-gc', '--import', 'tsx', '--import', './test/support/loopback-only.ts'];
  const options = { cwd: join(import.meta.dirname, '../..'), env: {}, timeout: 170_000 };
  return succeed(process.execPath, [...flags, `test/host/apps/${name}.ts`, ...args.map(String)], options);
}
