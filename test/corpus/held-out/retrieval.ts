import { HumanMessage } from '@langchain/core/messages';
import { RunnablePassthrough } from '@langchain/core/runnables';
import { END } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { z } from 'zod';
import { graphOf, replyWith, stateOf } from '../parts/graphs.ts';
import { byEventsV2, byInvoke, byMessages, fromNodes } from '../parts/readers.ts';
import { calls, choosing, decides, says } from '../parts/replies.ts';
import { ASKED, catalogue, FACTS, joinDocuments, promptOf, searchTool, textChain } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const UNGROUNDED = 'The Ridge jacket is fully waterproof and comes with a lifetime guarantee against leaks.';
const GROUNDED = 'The Ridge jacket is a three-layer shell rated to 20,000 mm, which is enough for a day of hard rain.';
const SEAMS = 'It will. Every seam is taped at the factory, and that is where cheaper shells tend to leak first.';
const CITED = 'It is built for heavy rain: the fabric resists a 20,000 mm column of water [1] and no seam is bare [2].';
const OVERVIEW = [
  '## In short\n\nYou will stay dry, as long as you look after the coating.\n',
  '- **Fabric:** three layers, tested to 20,000 mm. Sustained rain calls for about half of that.',
  '- **Seams:** sealed with tape, so water cannot creep in under the straps of a rucksack.',
  '- **Care:** wash at 30 °C and reproof once a season, or the outer layer will soak through and feel clammy.\n',
  'If the fit is wrong, you have sixty days to send it back unworn.',
].join('\n');

export default [
  {
    name: 'adaptive retrieval picks a source, and writes again when a grader finds an invented claim',
    format: 'json',
    truth: { text: GROUNDED, shownAt: 2180, model: 'writer' },
    build({ model }) {
      const pickSource = choosing(model, 'router', 170, 'searchIndex');
      const checkGrounding = choosing(model, 'grounding-grader', 160, 'no', 'yes');
      const checkUsefulness = choosing(model, 'answer-grader', 140, 'yes');
      const write = textChain('{context}', model('writer', says(UNGROUNDED, 310, 380), says(GROUNDED, 290, 460)));
      const graph = graphOf(stateOf('source', 'documents', 'generation'), {
        route: async () => ({ source: await pickSource(ASKED) }),
        searchIndex: async () => ({ documents: await catalogue(110).invoke(ASKED) }),
        generate: async ({ documents }) => ({ generation: await write.invoke({ context: joinDocuments(documents) }) }),
      })
        .addConditionalEdges('route', ({ source }) => source)
        .addEdge('searchIndex', 'generate')
        .addConditionalEdges('generate', async ({ generation }) => {
          const isGood = (await checkGrounding(generation)) === 'yes' && (await checkUsefulness(generation)) === 'yes';
          return isGood ? END : 'generate';
        })
        .compile();
      return byInvoke(graph, undefined, ({ generation }) => generation);
    },
  },
  {
    name: 'agentic retrieval rephrases the question after a poor search, with one model for every step',
    format: 'sse',
    truth: { text: SEAMS, shownAt: 1570, model: 'assistant' },
    build({ model }) {
      const search = searchTool(130);
      const assistant = model(
        'assistant',
        calls(search.name, 210),
        says('Are the seams of the Ridge jacket sealed against rain?', 180, 140),
        calls(search.name, 200, { query: 'Ridge jacket sealed seams' }),
        says(SEAMS, 340, 420),
      );
      const nextStep = choosing(model, 'grader', 120, 'rephrase', 'respond');
      const graph = graphOf(stateOf(), {
        plan: replyWith(assistant.bindTools([search])),
        tools: new ToolNode([search]),
        rephrase: async () => ({ messages: [new HumanMessage((await assistant.invoke(ASKED)).text)] }),
        respond: replyWith(assistant),
      })
        .addConditionalEdges('plan', toolsCondition)
        .addConditionalEdges('tools', ({ messages }) => nextStep(messages.at(-1).text))
        .addEdge('rephrase', 'plan')
        .compile();
      return byMessages(graph, fromNodes('plan', 'respond'));
    },
  },
  {
    name: 'structured output gives an answer with quoted citations, which the route prints as footnotes',
    format: 'json',
    truth: { text: CITED, shownAt: 1050, model: 'writer' },
    build({ model }) {
      const Cited = z.object({
        answer: z.string(),
        citations: z.array(z.object({ source: z.number(), quote: z.string() })),
      });
      const citations = FACTS.slice(0, 2).map((quote, index) => ({ source: index + 1, quote }));
      const writer = model('writer', decides({ answer: CITED, citations }, 910)).withStructuredOutput(Cited);
      const chain = RunnablePassthrough.assign({
        context: async ({ question }) => joinDocuments(await catalogue(140).invoke(question)),
      }).assign({ cited: promptOf('{context}\n\n{question}').pipe(writer) });
      return byInvoke(chain, { question: ASKED }, ({ cited }) =>
        [cited.answer, ...cited.citations.map(({ source, quote }) => `[${source}] ${quote}`)].join('\n'),
      );
    },
  },
  {
    name: 'multi-query retrieval searches three phrasings at once, and a tag picks the Markdown answer from v2 events',
    format: 'text',
    truth: { text: OVERVIEW, shownAt: 1090, model: 'writer' },
    build({ model }) {
      const phrasings = 'Ridge jacket waterproof rating\nRidge jacket in a downpour\nDoes the Ridge shell leak?';
      const expand = textChain('Three searches for: {question}', model('expander', says(phrasings, 230, 260)));
      const searchAll = async (lines) => joinDocuments((await catalogue(150).batch(lines.split('\n'))).flat());
      const writer = model('writer', says(OVERVIEW, 450, 1900));
      const chain = RunnablePassthrough.assign({ context: expand.pipe(searchAll) }).pipe(
        textChain('{context}\n\n{question}', writer).withConfig({ tags: ['reply'] }),
      );
      return byEventsV2(chain, ({ tags }) => tags.includes('reply'), { question: ASKED });
    },
  },
] satisfies Shape[];
