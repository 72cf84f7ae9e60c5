import { ToolMessage } from '@langchain/core/messages';
import { Command } from '@langchain/langgraph';
import { createAgent } from 'langchain';
import { graphOf, stateOf } from '../parts/graphs.ts';
import { byEventsV2, byMessages } from '../parts/readers.ts';
import { calls, says } from '../parts/replies.ts';
import { ANSWER, searchTool, subAgentTool, toolOf } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

/** A tool that leaves its agent for the parent graph's node `target`, and takes the conversation along. */
const handOffTo = (target) =>
  toolOf(`transfer_to_${target}`, (_input, { state, toolCall }) => {
    const receipt = new ToolMessage({ content: `Transferred to ${target}`, tool_call_id: toolCall.id });
    return new Command({ graph: Command.PARENT, goto: target, update: { messages: [...state.messages, receipt] } });
  });

/** The worker's answer starts at 740 ms and ends at 1,240. The supervisor then has the last turn. */
function supervised(model, lastTurn) {
  const supervisor = createAgent({
    model: model('supervisor', calls('transfer_to_expert', 300), lastTurn),
    tools: [handOffTo('expert')],
  });
  const expert = createAgent({ model: model('expert', says(ANSWER, 440, 500)) });
  return graphOf(stateOf(), { supervisor: [supervisor.graph, { ends: ['expert'] }], expert: expert.graph })
    .addEdge('expert', 'supervisor')
    .compile();
}

export default [
  {
    name: "a supervisor signs off after the worker's streamed answer",
    format: 'sse',
    truth: { text: ANSWER, shownAt: 740, model: 'expert' },
    build: ({ model }) =>
      byMessages(supervised(model, says('Is there anything else I can help with?', 800, 90)), undefined, {
        subgraphs: true,
      }),
  },
  {
    name: "a supervisor says nothing after the worker's streamed answer",
    format: 'ndjson',
    truth: { text: ANSWER, shownAt: 740, model: 'expert' },
    build: ({ model }) => byEventsV2(supervised(model, says('', 600))),
  },
  {
    name: 'a swarm hands over with a word to the user, and the second agent answers',
    format: 'text',
    truth: { text: ANSWER, shownAt: 890, model: 'gear' },
    build({ model }) {
      const handsOver = [...says('I will bring in our gear specialist. ', 190, 70), ...calls('transfer_to_gear', 40)];
      const sales = createAgent({ model: model('sales', handsOver), tools: [handOffTo('gear')] });
      const gear = createAgent({
        model: model('gear', calls('search_catalogue', 180), says(ANSWER, 290, 330)),
        tools: [searchTool(120), handOffTo('sales')],
      });
      const graph = graphOf(stateOf(), {
        sales: [sales.graph, { ends: ['gear'] }],
        gear: [gear.graph, { ends: ['sales'] }],
      }).compile();
      return byMessages(graph, undefined, { subgraphs: true });
    },
  },
  {
    name: 'a lead agent repeats, nearly word for word, what its sub-agent tool found',
    format: 'sse',
    truth: { text: `${ANSWER} Enjoy the hike!`, shownAt: 1040, model: 'lead' },
    build({ model }) {
      const expert = createAgent({ name: 'expert', model: model('expert', says(ANSWER, 230, 350)) });
      const lead = createAgent({
        name: 'lead',
        model: model('lead', calls('ask_expert', 200), says(`${ANSWER} Enjoy the hike!`, 260, 310)),
        tools: [subAgentTool('ask_expert', expert)],
      });
      // A nested agent's namespace is its parent's, a bar, and its own.
      return byMessages(lead, (metadata) => !metadata.langgraph_checkpoint_ns.includes('|'));
    },
  },
] satisfies Shape[];
