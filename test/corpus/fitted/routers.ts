import { AIMessage } from '@langchain/core/messages';
import { RunnableBranch, RunnablePassthrough } from '@langchain/core/runnables';
import { Send } from '@langchain/langgraph';
import { z } from 'zod';
import { sleep } from '../../support/virtual-time.ts';
import { graphOf, into, replyWith, stateOf } from '../parts/graphs.ts';
import { byEventsV3, byMessages, byStream, fromNodes } from '../parts/readers.ts';
import { decides, says } from '../parts/replies.ts';
import { ANSWER, ASKED, DRAFT, REFUSAL, textChain } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

export default [
  {
    name: 'a classifier picks a branch of a chain',
    format: 'text',
    truth: { text: ANSWER, shownAt: 480, model: 'gear-expert' },
    build({ model }) {
      const classify = textChain('Topic of: {question}', model('classifier', says('outdoor gear', 130, 30)));
      const branch = RunnableBranch.from([
        [({ topic }) => topic.includes('gear'), textChain('{question}', model('gear-expert', says(ANSWER, 320, 240)))],
        textChain('{question}', model('generalist', says(DRAFT, 100, 100))),
      ]);
      return byStream(RunnablePassthrough.assign({ topic: classify }).pipe(branch), { question: ASKED });
    },
  },
  {
    name: 'a router sends an off-topic question to a canned reply',
    format: 'sse',
    truth: { text: REFUSAL, shownAt: 230 },
    build({ model }) {
      const router = model(
        'router',
        decides({ route: 'decline', reason: 'The question is not about the shop.' }, 190),
      ).withStructuredOutput(z.object({ route: z.string(), reason: z.string() }));
      const graph = graphOf(stateOf('route', 'reason'), {
        classify: ({ messages }) => router.invoke(messages),
        respond: replyWith(model('writer', says(ANSWER, 300, 200))),
        decline: () => sleep(40, { messages: [new AIMessage(REFUSAL)] }),
      })
        .addConditionalEdges('classify', ({ route }) => route)
        .compile();
      return byMessages(graph, fromNodes('respond', 'decline'));
    },
  },
  {
    name: 'a router asks two sources at once and merges them, read by v3 events',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 900, model: 'merger' },
    build({ model }) {
      const sources = {
        manuals: model('manuals', says('The manual lists a 20,000 mm rating and taped seams.', 140, 150)),
        reviews: model('reviews', says('Buyers report staying dry through day-long storms.', 210, 260)),
      };
      const graph = graphOf(stateOf('route', 'findings[]', 'finalAnswer'), {
        classify: into('route', model('router', says('manuals reviews', 120, 40))),
        consult: async ({ source }) => ({ findings: [(await sources[source].invoke(ASKED)).text] }),
        merge: into('finalAnswer', model('merger', says(ANSWER, 270, 330))),
      })
        .addConditionalEdges('classify', ({ route }) =>
          route.split(' ').map((source) => new Send('consult', { source })),
        )
        .addEdge('consult', 'merge')
        .compile();
      return byEventsV3(graph, ({ node }) => node === 'merge');
    },
  },
] satisfies Shape[];
