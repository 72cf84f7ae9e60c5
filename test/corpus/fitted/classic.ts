import { AgentExecutor, createToolCallingAgent } from '@langchain/classic/agents';
import { ConversationalRetrievalQAChain } from '@langchain/classic/chains';
import { ChatPromptTemplate } from '@langchain/core/prompts';
import { calls, says } from '../parts/replies.ts';
import { ANSWER, ASKED, catalogue, searchTool } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

export default [
  {
    name: "an AgentExecutor's stream gives its steps and then its output",
    format: 'ndjson',
    truth: { text: ANSWER, shownAt: 900, model: 'agent' },
    build({ model }) {
      const tools = [searchTool(140)];
      const agent = createToolCallingAgent({
        llm: model('agent', calls('search_catalogue', 190), says(ANSWER, 250, 320)),
        tools,
        prompt: ChatPromptTemplate.fromMessages([
          ['human', '{input}'],
          ['placeholder', '{agent_scratchpad}'],
        ]),
      });
      const executor = new AgentExecutor({ agent, tools });
      return async (show) => {
        for await (const { intermediateSteps = [], output } of await executor.stream({ input: ASKED })) {
          for (const { action } of intermediateSteps) show(`Used ${action.tool}`, 'step');
          if (output) show(output);
        }
      };
    },
  },
  {
    name: 'a conversational retrieval chain is invoked, and a callback forwards its tokens',
    format: 'text',
    truth: { text: ANSWER, shownAt: 590, model: 'writer' },
    build({ model, modelWith }) {
      const writer = modelWith({ streaming: true }, 'writer', says(ANSWER, 250, 590));
      // With `streaming`, the adapter would try to download a tokenizer.
      writer.completions.getNumTokens = async () => 0;
      const condenser = model('condenser', says('How waterproof is the Ridge jacket?', 150, 90));
      const chain = ConversationalRetrievalQAChain.fromLLM(writer, catalogue(100), {
        questionGeneratorChainOptions: { llm: condenser },
      });
      return (show) =>
        chain.invoke(
          { question: ASKED, chat_history: 'Human: I like the Ridge.' },
          { callbacks: [{ handleLLMNewToken: (token) => show(token) }] },
        );
    },
  },
] satisfies Shape[];
