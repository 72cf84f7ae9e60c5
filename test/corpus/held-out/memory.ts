import { AIMessage, HumanMessage, RemoveMessage } from '@langchain/core/messages';
import { InMemoryStore, MemorySaver } from '@langchain/langgraph';
import { z } from 'zod';
import { replyWith, rowOf, stateOf } from '../parts/graphs.ts';
import { byInvoke, byMessages, fromNodes } from '../parts/readers.ts';
import { decides, says } from '../parts/replies.ts';
import { chat } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const PERSONAL =
  'It will, Maren, even on the Lofoten trip that you mentioned. Go up a size to fit your fleece under it.';
const BRIEF = 'Yes, it will.';
const SUMMARY =
  'The customer wants a shell for autumn hikes, prefers green, and wears size M. They were shown the Ridge jacket and ' +
  'told that it keeps out heavy rain.';

export default [
  {
    name: 'a memory agent streams its reply, and then extracts a profile for the store',
    format: 'sse',
    truth: { text: PERSONAL, shownAt: 320, model: 'companion' },
    build({ model }) {
      const profile = { name: 'Maren', interests: ['Hiking in Lofoten', 'Staying dry in heavy rain', 'Ridge jacket'] };
      const extractor = model('extractor', decides(profile, 540)).withStructuredOutput(
        z.object({ name: z.string(), interests: z.array(z.string()) }),
      );
      const graph = rowOf(stateOf(), {
        respond: replyWith(model('companion', says(PERSONAL, 320, 430))),
        async remember({ messages }, { store }) {
          await store.put(['profiles'], 'maren', await extractor.invoke(messages));
        },
      }).compile({ store: new InMemoryStore() });
      return byMessages(graph, fromNodes('respond'));
    },
  },
  {
    name: 'a chatbot with a checkpointer replies briefly, then summarises the thread and drops old messages',
    format: 'json',
    truth: { text: BRIEF, shownAt: 1210, model: 'chatbot' },
    async build({ model }) {
      const summariser = model('summariser', says(SUMMARY, 280, 620));
      const graph = rowOf(stateOf('summary'), {
        respond: replyWith(model('chatbot', says(BRIEF, 260, 50))),
        summarise: async ({ messages }) => ({
          summary: (await summariser.invoke(messages)).text,
          messages: messages.slice(0, -2).map(({ id }) => new RemoveMessage({ id })),
        }),
      })
        .compile({ checkpointer: new MemorySaver() })
        .withConfig({ configurable: { thread_id: 'autumn' } });
      const earlier = [new HumanMessage('I need a green shell in size M.'), new AIMessage('Have a look at the Ridge.')];
      await graph.updateState({ configurable: { thread_id: 'autumn' } }, { messages: earlier }, 'summarise');
      return byInvoke(graph, chat());
    },
  },
] satisfies Shape[];
