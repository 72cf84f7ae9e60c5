import { Runnable } from '@langchain/core/runnables';
import { SCOPE_NAME } from '../../attributes.ts';
import { output } from '../../emit/providers.ts';

/**
 * Whether the LangChain that we import is one that we can measure. If it is not, this says so once, and nothing is emitted
 * from then on. A bundle has no version to read, so an old core is known by `bind`, which version 1 removed.
 */
export function checkCore(): boolean {
  if (!output.isMuted && 'bind' in Runnable.prototype) {
    output.isMuted = true;
    // Not by `diag`, which most applications give no logger.
    console.error(
      `${SCOPE_NAME} gives no figures for this @langchain/core. It needs version 1: npm install @langchain/core@1`,
    );
  }
  return !output.isMuted;
}
