import { HumanMessage } from '@langchain/core/messages';
import { END } from '@langchain/langgraph';
import { z } from 'zod';
import { graphOf, into, replyWith, rowOf, stateOf } from '../parts/graphs.ts';
import { byInvoke } from '../parts/readers.ts';
import { decides, says } from '../parts/replies.ts';
import { ANSWER, chat, DRAFT } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const CRITIQUE = 'Too vague. State the waterproof rating and say how the seams are finished.';

export default [
  {
    name: 'a reflection loop revises once, and only the last version is shown',
    format: 'json',
    truth: { text: ANSWER, shownAt: 1390, model: 'writer' },
    build({ model }) {
      const critic = model('critic', says(CRITIQUE, 170, 190));
      const graph = graphOf(stateOf(), {
        generate: replyWith(model('writer', says(DRAFT, 210, 240), says(ANSWER, 260, 320))),
        reflect: async ({ messages }) => ({ messages: [new HumanMessage((await critic.invoke(messages)).text)] }),
      })
        .addConditionalEdges('generate', ({ messages }) => (messages.length > 2 ? END : 'reflect'))
        .addEdge('reflect', 'generate')
        .compile();
      return byInvoke(graph);
    },
  },
  {
    name: 'an evaluator rejects one attempt and accepts the next, with longer praise',
    format: 'text',
    truth: { text: ANSWER, shownAt: 1330, model: 'writer' },
    build({ model }) {
      const feedback =
        'This version gives the rating, mentions the seams and answers the question directly, so it needs no more work.';
      const evaluator = model(
        'evaluator',
        decides({ grade: 'fail', feedback: CRITIQUE }, 180),
        decides({ grade: 'pass', feedback }, 160),
      ).withStructuredOutput(z.object({ grade: z.string(), feedback: z.string() }));
      const graph = rowOf(stateOf('advice', 'grade', 'feedback'), {
        generate: into('advice', model('writer', says(DRAFT, 200, 230), says(ANSWER, 250, 310))),
        evaluate: ({ advice }) => evaluator.invoke(advice),
      })
        .addConditionalEdges('evaluate', ({ grade }) => (grade === 'pass' ? END : 'generate'))
        .compile();
      return byInvoke(graph, chat(), ({ advice }) => advice);
    },
  },
] satisfies Shape[];
