import { InMemoryCache as ModelCache } from '@langchain/core/caches';
import { RunnablePassthrough, RunnableSequence } from '@langchain/core/runnables';
import { InMemoryCache as NodeCache } from '@langchain/langgraph-checkpoint';
import { into, replyWith, rowOf, stateOf } from '../parts/graphs.ts';
import { byInvoke, byUpdates } from '../parts/readers.ts';
import { says } from '../parts/replies.ts';
import { ANSWER, ASKED, catalogue, chat, joinDocuments, textChain } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

export default [
  {
    name: 'after a classifier, the node that answers is served from the node cache',
    format: 'ndjson',
    truth: { text: ANSWER, shownAt: 170 },
    async build({ model }) {
      const graph = rowOf(stateOf('topic'), {
        classify: into('topic', model('classifier', says('waterproofing of jackets', 130, 40))),
        respond: [
          replyWith(model('writer', says(ANSWER, 300, 250))),
          { cachePolicy: { keyFunc: ([{ topic }]) => topic } },
        ],
      }).compile({ cache: new NodeCache() });
      await graph.invoke(chat());
      return byUpdates(graph, (update) => update.respond?.messages[0].text);
    },
  },
  {
    name: "a retrieval chain's answer is served from the model's cache",
    format: 'json',
    truth: { text: ANSWER, shownAt: 110, model: 'writer' },
    async build({ modelWith }) {
      const chain = RunnableSequence.from([
        { context: catalogue(110).pipe(joinDocuments), question: new RunnablePassthrough() },
        textChain('{context}\n\n{question}', modelWith({ cache: new ModelCache() }, 'writer', says(ANSWER, 300, 250))),
      ]);
      await chain.invoke(ASKED);
      return byInvoke(chain, ASKED, (text) => text);
    },
  },
] satisfies Shape[];
