// All that `register` takes from the rest of the package. It is built as a file of its own, since it imports the peers.
import { OWN_MODULES } from '../observe/langchain/modules.ts';

export { FirstTextInstrumentation } from '../index.ts';

/** The modules to hand over from each copy of LangChain, by their path under `@langchain/core/`. */
export const MODULE_PATHS: string[] = Object.keys(OWN_MODULES);
