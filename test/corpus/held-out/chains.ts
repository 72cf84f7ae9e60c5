import { InMemoryChatMessageHistory } from '@langchain/core/chat_history';
import { AIMessage, HumanMessage } from '@langchain/core/messages';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { ChatPromptTemplate } from '@langchain/core/prompts';
import { RunnablePassthrough, RunnableSequence, RunnableWithMessageHistory } from '@langchain/core/runnables';
import { z } from 'zod';
import { after } from '../../support/virtual-time.ts';
import { byStream } from '../parts/readers.ts';
import { decides, says } from '../parts/replies.ts';
import { ANSWER, ASKED, promptOf, textChain } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const IN_JAPANESE = [
  'はい',
  '、リッジ',
  'ジャケットは',
  '耐水圧20,000mmで、',
  '縫い目も防水加工済み',
  'なので、',
  '大雨でも安心です。',
];
const REASSURANCE = 'Absolutely. It is our most waterproof shell. ☔';
const WASHING =
  'Close the zips, wash it at 30 °C with a liquid detergent, and tumble it dry on low to revive the coating.';

export default [
  {
    name: 'a question is translated to English, and the answer is streamed back in Japanese',
    format: 'sse',
    truth: { text: IN_JAPANESE.join(''), shownAt: 1280, model: 'to-japanese' },
    build({ model }) {
      const translation = IN_JAPANESE.flatMap((text, index) => [after(index === 0 ? 250 : 60), { text }]);
      const chain = RunnableSequence.from([
        { question: textChain('In English: {question}', model('to-english', says(ASKED, 210, 130))) },
        { answer: textChain('{question}', model('writer', says(ANSWER, 300, 390))) },
        textChain('In Japanese: {answer}', model('to-japanese', translation)),
      ]);
      return byStream(chain, { question: 'リッジジャケットは大雨でも濡れませんか？' });
    },
  },
  {
    name: 'a streamed chain assigns a short answer, and then structured follow-up questions',
    format: 'ndjson',
    truth: { text: REASSURANCE, shownAt: 450, model: 'writer' },
    build({ model }) {
      const questions = [
        'How breathable is it on a steep climb?',
        'Which sizes are in stock?',
        'How often should I renew the coating?',
      ];
      const suggester = model('suggester', decides({ questions }, 520)).withStructuredOutput(
        z.object({ questions: z.array(z.string()) }),
      );
      // Chained `assign` calls hold the first word back, so the reply shows later than the model begins it.
      const chain = RunnablePassthrough.assign({
        reply: textChain('{question}', model('writer', says(REASSURANCE, 290, 160))),
      }).assign({ followUps: promptOf('What might they ask after: {reply}').pipe(suggester) });
      return async (show) => {
        for await (const { reply, followUps } of await chain.stream({ question: ASKED })) {
          if (reply) show(reply);
          for (const question of followUps?.questions ?? []) show(question, 'suggestion');
        }
      };
    },
  },
  {
    name: 'a chain with message history streams the second turn of a conversation',
    format: 'text',
    truth: { text: WASHING, shownAt: 340, model: 'writer' },
    build({ model }) {
      const history = new InMemoryChatMessageHistory([new HumanMessage(ASKED), new AIMessage(ANSWER)]);
      const prompt = ChatPromptTemplate.fromMessages([
        ['placeholder', '{history}'],
        ['human', '{question}'],
      ]);
      const chain = new RunnableWithMessageHistory({
        runnable: prompt.pipe(model('writer', says(WASHING, 340, 470))).pipe(new StringOutputParser()),
        getMessageHistory: () => history,
        inputMessagesKey: 'question',
        historyMessagesKey: 'history',
      });
      const inSession = { stream: (input) => chain.stream(input, { configurable: { sessionId: 'maren' } }) };
      return byStream(inSession, { question: 'And how do I wash it?' });
    },
  },
] satisfies Shape[];
