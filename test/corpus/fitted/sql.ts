import { RunnablePassthrough, RunnableSequence } from '@langchain/core/runnables';
import { createAgent } from 'langchain';
import { sleep } from '../../support/virtual-time.ts';
import { into, rowOf, stateOf } from '../parts/graphs.ts';
import { byStream, byUpdates, byValues } from '../parts/readers.ts';
import { calls, says } from '../parts/replies.ts';
import { ASKED, slowTool, textChain, toolOf } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const QUERY = "SELECT size, quantity FROM stock WHERE product = 'Ridge jacket' AND quantity > 0;";
const ROWS = '[{"size":"M","quantity":12},{"size":"L","quantity":4}]';
const IN_STOCK = 'We have 16 "Ridge" jackets in stock:\n- 12 in size M\n- 4 in size L';

export default [
  {
    name: 'an SQL chain writes a query, runs it and explains the rows',
    format: 'sse',
    truth: { text: IN_STOCK, shownAt: 730, model: 'explainer' },
    build({ model }) {
      const chain = RunnableSequence.from([
        RunnablePassthrough.assign({ query: textChain('SQL for: {question}', model('coder', says(QUERY, 200, 180))) }),
        RunnablePassthrough.assign({ result: () => sleep(90, ROWS) }),
        textChain('{question}\n{query}\n{result}', model('explainer', says(IN_STOCK, 260, 220))),
      ]);
      return byStream(chain, { question: ASKED });
    },
  },
  {
    name: 'an SQL graph keeps the rows in `result` and the reply in `answer`',
    format: 'ndjson',
    truth: { text: IN_STOCK, shownAt: 890, model: 'explainer' },
    build({ model }) {
      const graph = rowOf(stateOf('query', 'result', 'answer'), {
        write: into('query', model('coder', says(QUERY, 210, 150))),
        execute: () => sleep(80, { result: ROWS }),
        explain: into('answer', model('explainer', says(IN_STOCK, 240, 210))),
      }).compile();
      return byUpdates(graph, (update) => update.write?.query ?? update.explain?.answer);
    },
  },
  {
    name: 'an SQL agent has a model check its query, and is read by values',
    format: 'ndjson',
    truth: { text: IN_STOCK, shownAt: 1340, model: 'agent' },
    build({ model }) {
      const checker = textChain('Correct this SQL: {query}', model('checker', says(QUERY, 130, 90)));
      const turns = [
        calls('list_tables', 150),
        calls('check_query', 170, { query: QUERY }),
        calls('run_query', 160, { query: QUERY }),
      ];
      return byValues(
        createAgent({
          model: model('agent', ...turns, says(IN_STOCK, 230, 280)),
          tools: [
            slowTool('list_tables', 40, 'orders, stock'),
            toolOf('check_query', (input) => checker.invoke(input)),
            slowTool('run_query', 90, ROWS),
          ],
        }),
      );
    },
  },
] satisfies Shape[];
