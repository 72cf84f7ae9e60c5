import { AIMessage } from '@langchain/core/messages';
import { sleep } from '../../support/virtual-time.ts';
import { graphOf, into, replyWith, rowOf, stateOf } from '../parts/graphs.ts';
import { byMessages } from '../parts/readers.ts';
import { says } from '../parts/replies.ts';
import { ANSWER, chat, DRAFT } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const HIDDEN = { tags: ['nostream'] };

export default [
  {
    name: "a nostream draft is held for moderation, and read from the graph's own v2 events",
    format: 'sse',
    truth: { text: ANSWER, shownAt: 1400, model: 'writer' },
    build({ model }) {
      const writer = model('writer', says(ANSWER, 400, 200));
      const graph = graphOf(stateOf(), {
        async respond({ messages }) {
          const draft = await writer.invoke(messages, HIDDEN);
          return sleep(800, { messages: [new AIMessage(draft.text)] });
        },
      }).compile();
      return async (show) => {
        for await (const { event, name, data } of graph.streamEvents(chat(), {
          version: 'v2',
          streamMode: ['messages'],
        })) {
          if (event !== 'on_chain_stream' || name !== 'LangGraph') continue;
          const [_mode, [message]] = data.chunk;
          show(message.text);
        }
      };
    },
  },
  {
    name: 'a nostream draft is polished by a second model, whose tokens the route collects',
    format: 'json',
    truth: { text: ANSWER, shownAt: 680, collectedAt: 1020, model: 'editor' },
    build({ model }) {
      const graph = rowOf(stateOf('draft'), {
        write: into('draft', model('drafter', says(DRAFT, 180, 270)).withConfig(HIDDEN)),
        polish: replyWith(model('editor', says(ANSWER, 230, 340))),
      }).compile();
      return byMessages(graph);
    },
  },
] satisfies Shape[];
