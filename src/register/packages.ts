import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load } from './load.ts';

export interface Manifest {
  name?: string;
  version: string;
  exports?: Record<string, Partial<Record<'import' | 'require', { default?: string }>> | undefined>;
}

export interface Package {
  folder: string;
  manifest: Manifest;
}

/** The package called `name` that holds this file or folder. */
export function packageAround(path: string, name: string): Package | undefined {
  const file = join(path, 'package.json');
  const manifest: Manifest | undefined = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  if (manifest?.name === name) return { folder: path, manifest };
  return dirname(path) === path ? undefined : packageAround(dirname(path), name);
}

/** The package that we would get by importing `name`, or `name/subpath` where it has no main file. */
export function installedPackage(name: string, subpath = ''): Package | undefined {
  try {
    return packageAround(load.resolve(name + subpath), name);
  } catch {
    return undefined;
  }
}

export function isAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}
