import { createStuffDocumentsChain } from '@langchain/classic/chains/combine_documents';
import { createRetrievalChain } from '@langchain/classic/chains/retrieval';
import { RunnablePassthrough } from '@langchain/core/runnables';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { z } from 'zod';
import { graphOf, into, replyWith, rowOf, stateOf } from '../parts/graphs.ts';
import { byEventsV2, byInvoke, byMessages, byStream, byUpdates, fromNodes } from '../parts/readers.ts';
import { calls, decides, says } from '../parts/replies.ts';
import { ANSWER, ASKED, catalogue, chat, joinDocuments, promptOf, searchTool, textChain } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const REWRITTEN = 'Ridge jacket waterproof rating and seam construction';
const GROUNDED = 'Use these notes:\n{context}\n\n{question}';
const Grade = z.object({ verdict: z.string() });

const retrieve = async () => ({ documents: await catalogue(120).invoke(ASKED) });
const generateInto =
  (field, model) =>
  async ({ documents }) => ({
    [field]: await textChain(GROUNDED, model).invoke({ context: joinDocuments(documents), question: ASKED }),
  });

export default [
  {
    name: 'a retrieval chain rewrites the query and streams the answer',
    format: 'text',
    truth: { text: ANSWER, shownAt: 670, model: 'writer' },
    build({ model }) {
      const rewrite = textChain('Write a search for: {question}', model('rewriter', says(REWRITTEN, 150, 100)));
      const chain = RunnablePassthrough.assign({ context: rewrite.pipe(catalogue(120)).pipe(joinDocuments) });
      return byStream(chain.pipe(textChain(GROUNDED, model('writer', says(ANSWER, 300, 400)))), { question: ASKED });
    },
  },
  {
    name: 'createRetrievalChain shows its sources before the answer',
    format: 'ndjson',
    truth: { text: ANSWER, shownAt: 440, model: 'writer' },
    async build({ model }) {
      const chain = await createRetrievalChain({
        retriever: catalogue(90),
        combineDocsChain: await createStuffDocumentsChain({
          llm: model('writer', says(ANSWER, 350, 300)),
          prompt: promptOf('{context}\n\n{input}'),
        }),
      });
      return async (show) => {
        for await (const chunk of await chain.stream({ input: ASKED })) {
          if (chunk.context) show(joinDocuments(chunk.context), 'sources');
          if (chunk.answer) show(chunk.answer);
        }
      };
    },
  },
  {
    name: 'a retrieval graph analyses the query, and the route appends citations to its result',
    format: 'json',
    truth: { text: ANSWER, shownAt: 950, model: 'writer' },
    build({ model }) {
      const analyst = model('analyst', decides({ query: REWRITTEN }, 180));
      const graph = rowOf(stateOf('search', 'documents', 'answer'), {
        analyse: async () => ({
          search: await analyst.withStructuredOutput(z.object({ query: z.string() })).invoke(ASKED),
        }),
        retrieve,
        generate: generateInto('answer', model('writer', says(ANSWER, 250, 400))),
      }).compile();
      return byInvoke(graph, chat(), ({ answer, documents }) => `${answer}\n\nSources:\n${joinDocuments(documents)}`);
    },
  },
  {
    name: 'corrective retrieval grades each document and falls back on a web search',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 1540, model: 'writer' },
    build({ model }) {
      const grader = model('grader', decides({ verdict: 'not relevant' }, 70)).withStructuredOutput(Grade);
      const graph = rowOf(stateOf('documents', 'question', 'generation'), {
        retrieve,
        async grade({ documents }) {
          const kept = [];
          for (const document of documents) {
            if ((await grader.invoke(document.pageContent)).verdict === 'relevant') kept.push(document);
          }
          return { documents: kept };
        },
        rewrite: into('question', model('rewriter', says(REWRITTEN, 130, 60))),
        searchWeb: async ({ question }) => ({ documents: await catalogue(400).invoke(question) }),
        generate: generateInto('generation', model('writer', says(ANSWER, 250, 300))),
      }).compile();
      return byUpdates(graph, (update) => update.generate?.generation);
    },
  },
  {
    name: 'self-checking retrieval runs 16 graders after the streamed answer',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 400, model: 'writer' },
    build({ model }) {
      const grader = model('grader', says('Supported by the retrieved notes.', 60, 20));
      const graph = rowOf(stateOf('documents', 'generation', 'result'), {
        retrieve,
        generate: generateInto('generation', model('writer', says(ANSWER, 280, 350))),
        async verify({ generation }) {
          let result;
          for (let claim = 1; claim <= 16; claim++)
            result = (await grader.invoke(`Claim ${claim} of: ${generation}`)).text;
          return { result };
        },
      }).compile();
      return byMessages(graph, fromNodes('generate'));
    },
  },
  {
    name: 'agentic retrieval grades on an edge, and is read by v2 events',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 740, model: 'writer' },
    build({ model }) {
      const search = searchTool(150);
      const grader = model('grader', decides({ verdict: 'relevant' }, 110)).withStructuredOutput(Grade);
      const graph = graphOf(stateOf(), {
        decide: replyWith(model('decider', calls(search.name, 170)).bindTools([search])),
        tools: new ToolNode([search]),
        generate: replyWith(model('writer', says(ANSWER, 310, 260))),
      })
        .addConditionalEdges('decide', toolsCondition)
        .addConditionalEdges('tools', async ({ messages }) =>
          (await grader.invoke(messages)).verdict === 'relevant' ? 'generate' : 'decide',
        )
        .compile();
      return byEventsV2(graph, ({ metadata }) => metadata.langgraph_node === 'generate');
    },
  },
] satisfies Shape[];
