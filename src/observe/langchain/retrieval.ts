import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf, stringOf } from '../../fields.ts';
import { ioFacts, type RunStart } from '../../record/runs.ts';
import { followCall } from '../follow.ts';
import type { Patcher, Wrap } from '../patcher.ts';
import { activeContext } from '../scope.ts';
import { noteRetrieved } from './retrieval-results.ts';
import { className, givenName, signalOf, startRunnable } from './start.ts';
import { type TracedMethod, traceMethods } from './trace-methods.ts';

const SEARCHES = [
  'similaritySearch',
  'similaritySearchWithScore',
  'similaritySearchVectorWithScore',
  'maxMarginalRelevanceSearch',
];
const VECTOR_SEARCH = 'vector search';
export const RETRIEVAL = { operation: 'retrieval' };

export function retrieverFacts(given: string | undefined, name: string): RunStart {
  return { kind: 'io', ioKind: 'retrieval', name: given ?? name, spanName: given ? `retrieval ${given}` : 'retrieval' };
}

export function embeddingRun(model: string | undefined): TracedMethod {
  return {
    facts: ioFacts(model ? `embeddings ${model}` : 'embeddings', 'embedding'),
    details: { operation: 'embeddings', model },
  };
}

export const retrieverInvoke =
  (patcher: Patcher): Wrap =>
  (original) =>
    function (this: Fields, ...args) {
      const config = fieldsOf(args[1]);
      const scope = guarded('starting a run', () => {
        const context = activeContext();
        discoverVectorStore(this.vectorStore ?? this.vectorstore, patcher);
        traceMethods(patcher, this.baseCompressor, ['compressDocuments'], ({ run }) =>
          run?.facts.ioKind === 'rerank' ? undefined : { facts: ioFacts('rerank', 'rerank') },
        );
        return startRunnable(retrieverFacts(givenName(config, context), className(this)), this, config, {
          context,
          details: RETRIEVAL,
        });
      });
      return followCall(
        scope,
        () => original.apply(this, args),
        (documents) => noteRetrieved(scope, documents),
        signalOf(config),
      );
    };

export function discoverVectorStore(store: unknown, patcher: Patcher): void {
  traceMethods(patcher, store, SEARCHES, ({ run }, { embeddings }) => {
    traceMethods(patcher, embeddings, ['embedQuery', 'embedDocuments'], (inner, { model }) =>
      inner.run?.facts.ioKind === 'embedding' ? undefined : embeddingRun(stringOf(model)),
    );
    // One search calls another.
    return run?.name === VECTOR_SEARCH ? undefined : { facts: ioFacts(VECTOR_SEARCH, 'retrieval') };
  });
}
