import { AIMessage } from '@langchain/core/messages';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { sleep } from '../../support/virtual-time.ts';
import { graphOf, replyWith, stateOf } from '../parts/graphs.ts';
import { byValues } from '../parts/readers.ts';
import { calls, says } from '../parts/replies.ts';
import { slowTool } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const COUNT = 'Only 3 of 412 were returned for leaks.';

export default [
  {
    name: 'an SQL graph announces its tables, and a checker node replaces the query before it runs',
    format: 'ndjson',
    truth: { text: COUNT, shownAt: 1160, model: 'analyst' },
    build({ model }) {
      const runQuery = slowTool('run_query', 70, '[{"leaks":3,"sold":412}]');
      const queryFor = (table) => ({ query: `SELECT sum(reason = 'leak') AS leaks, count(*) AS sold FROM ${table}` });
      const analyst = model('analyst', calls(runQuery.name, 360, queryFor('sale')), says(COUNT, 270, 130));
      const checker = model('checker', calls(runQuery.name, 290, queryFor('sales'))).bindTools([runQuery]);
      const graph = graphOf(stateOf(), {
        listTables: () => sleep(40, { messages: [new AIMessage('Tables found: products, sales, customers')] }),
        analyse: replyWith(analyst.bindTools([runQuery])),
        async check({ messages }) {
          const { id, tool_calls } = messages.at(-1);
          const checked = await checker.invoke(tool_calls[0].args.query);
          return { messages: [new AIMessage({ id, content: '', tool_calls: checked.tool_calls })] };
        },
        execute: new ToolNode([runQuery]),
      })
        .addEdge('listTables', 'analyse')
        .addConditionalEdges('analyse', toolsCondition, { tools: 'check', __end__: '__end__' })
        .addEdge('check', 'execute')
        .addEdge('execute', 'analyse')
        .compile();
      return byValues(graph);
    },
  },
] satisfies Shape[];
