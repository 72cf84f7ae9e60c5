import { HumanMessage } from '@langchain/core/messages';
import { END, Send } from '@langchain/langgraph';
import { createAgent, todoListMiddleware } from 'langchain';
import { z } from 'zod';
import { graphOf, into, rowOf, stateOf } from '../parts/graphs.ts';
import { byEventsV3, byUpdates } from '../parts/readers.ts';
import { calls, decides, says } from '../parts/replies.ts';
import { ANSWER, ASKED, catalogue, chat, FACTS, searchTool, subAgentTool } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const STEPS = ['Find the waterproof rating', 'Check how the seams are made'];
const FINDINGS = [
  'The catalogue gives a hydrostatic head of 20,000 mm.',
  'The factory tapes every seam on this range.',
];

export default [
  {
    name: "plan and execute ends with the replanner's structured response",
    format: 'ndjson',
    truth: { text: ANSWER, shownAt: 1510, model: 'replanner' },
    build({ model }) {
      const Plan = z.object({ plan: z.array(z.string()), response: z.string() });
      const planWith =
        (planner) =>
        ({ messages }) =>
          planner.withStructuredOutput(Plan).invoke(messages);
      const executor = createAgent({
        model: model('executor', says(FINDINGS[0], 160, 120), says(FINDINGS[1], 150, 140)),
      });
      const graph = rowOf(stateOf('plan', 'pastSteps[]', 'response'), {
        makePlan: planWith(model('planner', decides({ plan: STEPS, response: '' }, 300))),
        async execute({ plan: [step] }) {
          const { messages } = await executor.invoke({ messages: [new HumanMessage(step)] });
          return { pastSteps: [[step, messages.at(-1).text]] };
        },
        replan: planWith(
          model(
            'replanner',
            decides({ plan: STEPS.slice(1), response: '' }, 220),
            decides({ plan: [], response: ANSWER }, 420),
          ),
        ),
      })
        .addConditionalEdges('replan', ({ response }) => (response ? END : 'execute'))
        .compile();
      return byUpdates(graph, (update) => update.replan?.response);
    },
  },
  {
    name: 'map-reduce reports its progress in custom mode and streams the final summary',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 740, model: 'reducer' },
    build({ model }) {
      const mapper = model('mapper', says(FINDINGS[0], 150, 200));
      const graph = graphOf(stateOf('documents', 'summaries[]', 'finalSummary'), {
        load: async () => ({ documents: await catalogue(100).invoke(ASKED) }),
        async summarise({ pageContent }, { writer }) {
          writer('Reading a document…');
          return { summaries: [(await mapper.invoke(pageContent)).text] };
        },
        reduce: into('finalSummary', model('reducer', says(ANSWER, 290, 360))),
      })
        .addConditionalEdges('load', ({ documents }) =>
          documents.map(({ pageContent }) => new Send('summarise', { pageContent })),
        )
        .addEdge('summarise', 'reduce')
        .compile();
      return async (show) => {
        for await (const [mode, chunk] of await graph.stream(chat(), { streamMode: ['custom', 'messages'] })) {
          if (mode === 'custom') show(chunk, 'progress');
          else if (chunk[1].langgraph_node === 'reduce') show(chunk[0].text);
        }
      };
    },
  },
  {
    name: 'a deep agent keeps a to-do list and delegates a long report, read by v3 events',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 1730, model: 'lead' },
    build({ model }) {
      const todos = (status) => ({ todos: STEPS.map((content) => ({ content, status })) });
      const researcher = createAgent({
        model: model('researcher', calls('search_catalogue', 130), says([...FINDINGS, ...FACTS].join(' '), 190, 420)),
        tools: [searchTool(110)],
      });
      const turns = [
        [...says('I will plan the research first. ', 180, 40), ...calls('write_todos', 60, todos('pending'))],
        calls('task', 170),
        calls('write_todos', 150, todos('completed')),
      ];
      return byEventsV3(
        createAgent({
          model: model('lead', ...turns, says(ANSWER, 280, 300)),
          tools: [subAgentTool('task', researcher)],
          middleware: [todoListMiddleware()],
        }),
      );
    },
  },
] satisfies Shape[];
