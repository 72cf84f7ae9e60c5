import { API, CORE, SDK } from './load.ts';
import { installedPackage, isAtLeast, type Package } from './packages.ts';

/** Each SDK takes only one minor version of the API. These are the pairs that are tested. */
const SDK_2 = { sdk: `${SDK}@0.223`, api: `${API}@1.9` };
const SDK_3 = { sdk: `${SDK}@0.303`, api: `${API}@1.10` };

export interface Peers {
  core: Package | undefined;
  hasApi: boolean;
  /** What to install before spans can be exported by our SDK. Empty where nothing is lacking. */
  lacking: string[];
}

export function findPeers(): Peers {
  const core = installedPackage(CORE, '/package.json');
  const api = installedPackage(API)?.manifest.version;
  const sdk = installedPackage(SDK)?.manifest.version;

  const isSdk3 = sdk !== undefined && isAtLeast(sdk, '0.300');
  // The application's API stays as it is, since its other packages may depend on that version.
  const suitsSdk3 = api === undefined ? isSdk3 : isAtLeast(api, '1.10');
  const pair = suitsSdk3 ? SDK_3 : SDK_2;

  const lacking: string[] = [];
  if (!core) lacking.push(`${CORE}@1`);
  if (!api) lacking.push(pair.api);
  if (!sdk || (isSdk3 && !suitsSdk3)) lacking.push(pair.sdk);
  return { core, hasApi: api !== undefined, lacking };
}
