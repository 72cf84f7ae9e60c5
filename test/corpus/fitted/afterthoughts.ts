import { START } from '@langchain/langgraph';
import { traceRequest, traceStream } from 'first-text';
import { graphOf, into, replyWith, rowOf, stateOf } from '../parts/graphs.ts';
import { byUpdates } from '../parts/readers.ts';
import { says } from '../parts/replies.ts';
import { ANSWER, ASKED, chat, textChain } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const TITLE = 'Rain protection of the Ridge jacket';
const SUGGESTIONS =
  'You could also ask: How do I wash it without harming the coating? Which trousers go with it? Can I return it after a trial?';

export default [
  {
    name: 'a generator sends a title event after the streamed answer',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 270, model: 'writer' },
    build({ model }) {
      const respond = textChain('{question}', model('writer', says(ANSWER, 270, 340)));
      const titler = model('titler', says(TITLE, 180, 70));
      async function* events() {
        for await (const text of await respond.stream({ question: ASKED })) yield { type: 'token', text };
        yield { type: 'title', text: (await titler.invoke(ASKED)).text };
      }
      return async (show) => {
        for await (const { type, text } of traceStream('chat', events)) show(text, type);
      };
    },
  },
  {
    name: 'a title made in a parallel branch is shown before the answer',
    format: 'ndjson',
    truth: { text: ANSWER, shownAt: 420, model: 'writer' },
    build({ model }) {
      const graph = graphOf(stateOf('title'), {
        respond: replyWith(model('writer', says(ANSWER, 420, 300))),
        name: into('title', model('titler', says(TITLE, 130, 60))),
      })
        .addEdge(START, 'name')
        .compile();
      return async (show) => {
        for await (const [mode, chunk] of await graph.stream(chat(), { streamMode: ['messages', 'updates'] })) {
          if (mode === 'updates' && chunk.name) show(chunk.name.title, 'title');
          if (mode === 'messages' && chunk[1].langgraph_node === 'respond') show(chunk[0].text);
        }
      };
    },
  },
  {
    name: 'follow-up suggestions, longer than the answer, are shown after it',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 610, model: 'writer' },
    build({ model }) {
      const graph = rowOf(stateOf('suggestions'), {
        respond: replyWith(model('writer', says(ANSWER, 250, 360))),
        suggest: into('suggestions', model('suggester', says(SUGGESTIONS, 210, 280))),
      }).compile();
      return byUpdates(graph, (update) => update.respond?.messages[0].text ?? update.suggest?.suggestions);
    },
  },
  {
    name: 'a handler returns a Response and leaves a title to finish in the background',
    format: 'json',
    truth: { text: ANSWER, shownAt: 520, model: 'writer' },
    build({ model }) {
      const writer = model('writer', says(ANSWER, 230, 290));
      const titler = model('titler', says(TITLE, 170, 80));
      async function handle() {
        const { text } = await writer.invoke(ASKED);
        void titler.invoke(text);
        return new Response(text);
      }
      return async (show) => show(await (await traceRequest('chat', handle)).text());
    },
  },
] satisfies Shape[];
