import { join } from 'node:path';
import { CORE } from '../load.ts';
import { type Package, packageAround } from '../packages.ts';
import { sayOnce } from '../say-once.ts';

const CORE_FILE = /^(.*[\\/]@langchain[\\/]core)[\\/]dist[\\/].*\.(c?js)$/;
const copies = new Map<string, Package | undefined>();

/** The copy of LangChain's core that this file belongs to, if it is a file of the build with this extension. */
export function copyHolding(file: string, extension: 'js' | 'cjs'): Package | undefined {
  const [, folder, found] = CORE_FILE.exec(file) ?? [];
  if (folder === undefined || found !== extension) return undefined;
  if (!copies.has(folder)) copies.set(folder, packageAround(folder, CORE));
  return copies.get(folder);
}

export function isSupported({ manifest }: Package): boolean {
  return manifest.version.startsWith('1.');
}

export function sayUnsupported({ manifest }: Package): void {
  sayOnce(`gives no figures for ${CORE} ${manifest.version}. It needs version 1: npm install ${CORE}@1`);
}

/** The files of the modules that we patch. An older copy may lack some, and one that we do not support gives none. */
export function filesToPatch(copy: Package, modulePaths: string[], condition: 'import' | 'require'): string[] {
  return (isSupported(copy) ? modulePaths : []).flatMap((path) => {
    const file = copy.manifest.exports?.[`./${path}`]?.[condition]?.default;
    return file ? [join(copy.folder, file)] : [];
  });
}
