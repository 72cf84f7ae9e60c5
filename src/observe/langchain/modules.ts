import * as callbacks from '@langchain/core/callbacks/manager';
import * as chatModels from '@langchain/core/language_models/chat_models';
import * as textModels from '@langchain/core/language_models/llms';
import * as retrievers from '@langchain/core/retrievers';
import * as runnables from '@langchain/core/runnables';
import * as singletons from '@langchain/core/singletons';
import * as tools from '@langchain/core/tools';
import * as asyncCaller from '@langchain/core/utils/async_caller';
import * as streams from '@langchain/core/utils/stream';
import * as vectorStores from '@langchain/core/vectorstores';

/** The modules that we patch, by their path under `@langchain/core/`. Whole modules, so that a moved export is only missing. */
export const OWN_MODULES: Record<string, object> = {
  'callbacks/manager': callbacks,
  'language_models/chat_models': chatModels,
  'language_models/llms': textModels,
  retrievers,
  runnables,
  singletons,
  tools,
  'utils/async_caller': asyncCaller,
  'utils/stream': streams,
  vectorstores: vectorStores,
};

/** The exports of one copy of LangChain. Any of them may have moved. */
export type Classes = Partial<
  typeof callbacks &
    typeof chatModels &
    typeof textModels &
    typeof retrievers &
    typeof runnables &
    typeof singletons &
    typeof tools &
    typeof asyncCaller &
    typeof streams &
    typeof vectorStores
>;

export function classesOf(modules: readonly object[]): Classes {
  return Object.assign({}, ...modules);
}
