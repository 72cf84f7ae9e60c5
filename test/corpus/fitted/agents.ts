import { AIMessage, HumanMessage } from '@langchain/core/messages';
import { createAgent, summarizationMiddleware, toolStrategy } from 'langchain';
import { z } from 'zod';
import { byInvoke, byMessages, fromNodes } from '../parts/readers.ts';
import { calls, says } from '../parts/replies.ts';
import { ANSWER, chat, FACTS, searchTool, slowTool } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const TRACKING = 'Order 1042 left our Tromsø warehouse today and should reach you on Thursday.';

export default [
  {
    name: 'summarisation middleware shortens the history before the agent answers',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 830, model: 'agent' },
    build({ model }) {
      const summary =
        'The customer is planning a week of hiking in Scotland and has been comparing shells, care advice and returns.';
      const summarise = summarizationMiddleware({
        model: model('summariser', says(summary, 220, 330)),
        trigger: { messages: 6 },
        keep: { messages: 1 },
      });
      const history = FACTS.flatMap((fact) => [new HumanMessage('Tell me more.'), new AIMessage(fact)]);
      const agent = createAgent({ model: model('agent', says(ANSWER, 280, 310)), middleware: [summarise] });
      return byMessages(agent, fromNodes('model_request'), { input: { messages: [...history, ...chat().messages] } });
    },
  },
  {
    name: "a returnDirect tool's result is the reply",
    format: 'json',
    truth: { text: TRACKING, shownAt: 520 },
    build({ model }) {
      const turn = [...says('One moment while I find your order.', 160, 60), ...calls('track_order', 50)];
      return byInvoke(
        createAgent({
          model: model('agent', turn),
          tools: [slowTool('track_order', 250, TRACKING, { returnDirect: true })],
        }),
      );
    },
  },
  {
    name: "an agent's structured response travels as a tool call",
    format: 'json',
    truth: { text: ANSWER, shownAt: 750, model: 'agent' },
    build({ model }) {
      const Advice = z.object({ advice: z.string(), confidence: z.number() }).meta({ title: 'Advice' });
      const agent = createAgent({
        model: model(
          'agent',
          calls('search_catalogue', 190),
          calls('Advice', 430, { advice: ANSWER, confidence: 0.9 }),
        ),
        tools: [searchTool(130)],
        responseFormat: toolStrategy(Advice),
      });
      return byInvoke(agent, chat(), ({ structuredResponse }) => structuredResponse.advice);
    },
  },
] satisfies Shape[];
