import { StringOutputParser } from '@langchain/core/output_parsers';
import { END, entrypoint, Send, task } from '@langchain/langgraph';
import { z } from 'zod';
import { graphOf, into, rowOf, stateOf } from '../parts/graphs.ts';
import { byInvoke, byMessages, byUpdates } from '../parts/readers.ts';
import { calls, decides, says } from '../parts/replies.ts';
import { ASKED, chat, searchTool, textChain } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const SECTIONS = [
  '### Fabric\nA membrane is bonded between two woven layers. In the laboratory it held back 20,000 mm of water.',
  '### Construction\nTape covers each line of stitching, the main zip has a storm flap, and the hood fits over a helmet.',
  '### Verdict\nChoose it for wet mountain days. For a short walk to work, a lighter and cheaper shell will do.',
];
const REPORT = SECTIONS.join('\n\n');
const SLOGANS = [
  'The Ridge keeps rain out',
  'The Ridge keeps the rain out, from the first drop to the last mile.',
  'Let it pour. The Ridge keeps the rain out, from the first drop to the last mile home.',
];
const FOUND = "I checked the catalogue: it's a 20,000 mm shell, so a downpour won't get through.";
const FORECAST = 'For a wet week I would take the Ridge, and add overtrousers so that the run-off misses your boots.';

export default [
  {
    name: 'an orchestrator plans sections, workers write them at once, and plain code joins them',
    format: 'ndjson',
    truth: { text: REPORT, shownAt: 1540, model: 'worker' },
    build({ model }) {
      const planner = model('planner', decides({ headings: ['Fabric', 'Construction', 'Verdict'] }, 420));
      const worker = model('worker', (request) => {
        const heading = request.body.messages[0].content;
        const index = SECTIONS.findIndex((section) => section.startsWith(`### ${heading}`));
        return says(SECTIONS[index], [260, 300, 240][index], [610, 820, 540][index]);
      });
      const graph = graphOf(stateOf('headings', 'sections[]', 'report'), {
        plan: () => planner.withStructuredOutput(z.object({ headings: z.array(z.string()) })).invoke(ASKED),
        write: async ({ heading }) => ({ sections: [(await worker.invoke(heading)).text] }),
        assemble: ({ sections }) => ({ report: sections.join('\n\n') }),
      })
        .addConditionalEdges('plan', ({ headings }) => headings.map((heading) => new Send('write', { heading })))
        .addEdge('write', 'assemble')
        .compile();
      return byUpdates(graph, (update) => update.assemble?.report);
    },
  },
  {
    name: 'a prompt chain passes a gate and improves a slogan twice, keeping each version in its own field',
    format: 'text',
    truth: { text: SLOGANS[2], shownAt: 1380, model: 'polisher' },
    build({ model }) {
      const graph = graphOf(stateOf('slogan', 'improved', 'polished'), {
        invent: into('slogan', model('inventor', says(SLOGANS[0], 240, 90))),
        improve: into('improved', model('improver', says(SLOGANS[1], 260, 220))),
        polish: into('polished', model('polisher', says(SLOGANS[2], 270, 300))),
      })
        .addConditionalEdges('invent', ({ slogan }) => (slogan.endsWith('.') ? END : 'improve'))
        .addEdge('improve', 'polish')
        .compile();
      return byInvoke(graph, chat(), ({ polished, slogan }) => polished ?? slogan);
    },
  },
  {
    name: 'three samples of one model vote at once, and the one-word majority is the reply',
    format: 'json',
    truth: { text: 'Yes', shownAt: 390, model: 'voter' },
    build({ model }) {
      const voter = model('voter', says('Yes', 220), says('Yes', 310), says('No', 390));
      const vote = textChain('Answer Yes or No: {question}', voter);
      const graph = rowOf(stateOf('votes', 'decision'), {
        poll: async () => ({ votes: await vote.batch(Array(3).fill({ question: ASKED })) }),
        tally: ({ votes }) => ({ decision: votes.filter((choice) => choice === 'Yes').length > 1 ? 'Yes' : 'No' }),
      }).compile();
      return byInvoke(graph, chat(), ({ decision }) => decision);
    },
  },
  {
    name: 'an agent loop is written with the functional API, and streams its messages',
    format: 'sse',
    truth: { text: FOUND, shownAt: 690, model: 'agent' },
    build({ model }) {
      const search = searchTool(160);
      const agent = model('agent', calls(search.name, 250), says(FOUND, 280, 370)).bindTools([search]);
      const think = task('think', (messages) => agent.invoke(messages));
      const act = task('act', (call) => search.invoke(call));
      const loop = entrypoint('assistant', async ({ messages }) => {
        for (;;) {
          const reply = await think(messages);
          if (reply.tool_calls.length === 0) return reply;
          messages = [...messages, reply, ...(await Promise.all(reply.tool_calls.map((call) => act(call))))];
        }
      });
      return byMessages(loop);
    },
  },
  {
    name: "a functional workflow extracts the trip's details, and forwards its tokens through the custom writer",
    format: 'ndjson',
    truth: { text: FORECAST, shownAt: 620, model: 'adviser' },
    build({ model }) {
      const extractor = model('extractor', decides({ product: 'Ridge jacket', weather: 'heavy rain' }, 290));
      const Trip = z.object({ product: z.string(), weather: z.string() });
      const extract = task('extract', (question) => extractor.withStructuredOutput(Trip).invoke(question));
      const adviser = model('adviser', says(FORECAST, 330, 480)).pipe(new StringOutputParser());
      const workflow = entrypoint('advise', async (question, { writer }) => {
        writer({ type: 'status', text: 'Reading your question' });
        const trip = await extract(question);
        for await (const text of await adviser.stream(JSON.stringify(trip))) writer({ type: 'token', text });
        return trip;
      });
      return async (show) => {
        for await (const { type, text } of await workflow.stream(ASKED, { streamMode: 'custom' })) show(text, type);
      };
    },
  },
] satisfies Shape[];
