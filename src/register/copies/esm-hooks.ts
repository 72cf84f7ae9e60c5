// Node's module hooks, which may run in a thread of their own. Where the application imports a module of a copy of core
// that is not yet traced, it gets a stand-in that has the same exports and first hands that copy over.
import type { LoadFnOutput, ResolveFnOutput, ResolveHookContext } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { SCOPE_NAME, VERSION } from '../../attributes.ts';
import { CORE } from '../load.ts';
import { copyHolding, filesToPatch } from './core-copy.ts';

export interface Settings {
  modulePaths: string[];
  /** The copy whose ESM build we imported ourselves. */
  tracedEsmFolder: string | undefined;
}

/** The key of the global symbol under which a stand-in finds the function to hand its copy to. */
export const ON_IMPORTED = `${SCOPE_NAME}@${VERSION}/core-imported`;
const STAND_IN = `?${SCOPE_NAME}`;

/** The next hook gives a promise in the hooks' thread, and a value in the application's. */
type Next<Context, Output> = (name: string, context: Context) => Output | Promise<Output>;

let settings: Settings;

export function initialize(given: Settings): void {
  settings = given;
}

export function resolve(
  specifier: string,
  context: ResolveHookContext,
  next: Next<ResolveHookContext, ResolveFnOutput>,
): ResolveFnOutput | Promise<ResolveFnOutput> {
  const resolved = next(specifier, context);
  if (!specifier.startsWith(`${CORE}/`) || ![...context.conditions].includes('import')) return resolved;
  return resolved instanceof Promise ? resolved.then(withStandIn) : withStandIn(resolved);
}

export function load<Context>(
  url: string,
  context: Context,
  next: Next<Context, LoadFnOutput>,
): LoadFnOutput | Promise<LoadFnOutput> {
  if (!url.endsWith(STAND_IN)) return next(url, context);
  return { format: 'module', source: standInFor(url.slice(0, -STAND_IN.length)), shortCircuit: true };
}

function withStandIn(resolved: ResolveFnOutput): ResolveFnOutput {
  const { url } = resolved;
  const copy = url.startsWith('file:') && url.endsWith('.js') ? copyHolding(fileURLToPath(url), 'js') : undefined;
  return copy && copy.folder !== settings.tracedEsmFolder ? { ...resolved, url: url + STAND_IN } : resolved;
}

function standInFor(url: string): string {
  const quote = JSON.stringify;
  const file = fileURLToPath(url);
  const copy = copyHolding(file, 'js');
  const toPatch = copy ? filesToPatch(copy, settings.modulePaths, 'import') : [];
  return [
    `export * from ${quote(url)};`,
    ...toPatch.map((path, index) => `import * as module${index} from ${quote(pathToFileURL(path).href)};`),
    `globalThis[Symbol.for(${quote(ON_IMPORTED)})]?.(${quote(file)}, [${toPatch.map((_, index) => `module${index}`)}]);`,
  ].join('\n');
}
