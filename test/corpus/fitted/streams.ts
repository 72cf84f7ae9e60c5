import { JsonOutputParser, StringOutputParser } from '@langchain/core/output_parsers';
import { traceRequest } from 'first-text';
import { after } from '../../support/virtual-time.ts';
import { says } from '../parts/replies.ts';
import { ANSWER, ASKED, promptOf } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const TURNS = [
  { text: ANSWER, askedAt: 0, shownAt: 200, model: 'first-turn' },
  { text: 'Wash it cool, and skip the fabric softener.', askedAt: 350, shownAt: 610, model: 'second-turn' },
  { text: 'You have sixty days to send it back unworn.', askedAt: 760, shownAt: 1080, model: 'third-turn' },
];

export default [
  {
    name: 'a JSON parser streams partial objects, whose `answer` grows',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 310, model: 'writer' },
    build({ model }) {
      const reply = [after(220), { text: '{"answer":"' }, ...says(`${ANSWER}","sources":["catalogue"]}`, 90, 380)];
      const chain = promptOf('Reply in JSON: {question}').pipe(model('writer', reply)).pipe(new JsonOutputParser());
      return async (show) => {
        let shown = '';
        for await (const { answer = '' } of await chain.stream({ question: ASKED })) {
          if (answer !== shown) show(answer.slice(shown.length));
          shown = answer;
        }
      };
    },
  },
  {
    name: 'a chain is fed through transform()',
    format: 'text',
    truth: { text: ANSWER, shownAt: 230, model: 'writer' },
    build({ model }) {
      const chain = model('writer', says(ANSWER, 230, 410)).pipe(new StringOutputParser());
      async function* transcript() {
        yield ASKED;
      }
      return async (show) => {
        for await (const text of chain.transform(transcript(), {})) show(text);
      };
    },
  },
  {
    name: "each turn in a connection's inbox starts the next as it finishes",
    format: 'sse',
    truth: TURNS,
    build:
      ({ model }) =>
      async (show) => {
        const started = [];
        function startTurn([turn, ...waiting]) {
          const writer = model(turn.model, says(turn.text, turn.shownAt - turn.askedAt, 150));
          async function respond({ delivered }) {
            for await (const { text } of await writer.stream(ASKED)) {
              show(text);
              delivered(text);
            }
            if (waiting.length > 0) startTurn(waiting);
          }
          started.push(traceRequest('turn', respond, { requestId: turn.model }));
        }
        startTurn(TURNS);
        // The list grows while it is read.
        for (const turn of started) await turn;
      },
  },
] satisfies Shape[];
