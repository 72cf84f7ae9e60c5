import { createAgent, modelRetryMiddleware } from 'langchain';
import { byInvoke, byStream } from '../parts/readers.ts';
import { fails, says } from '../parts/replies.ts';
import { ANSWER, ASKED, textChain } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

export default [
  {
    name: 'a fallback model answers when the first one fails',
    format: 'text',
    truth: { text: ANSWER, shownAt: 590, model: 'fallback' },
    build({ model }) {
      const models = model('primary', fails(250)).withFallbacks([model('fallback', says(ANSWER, 340, 280))]);
      return byStream(textChain('{question}', models), { question: ASKED });
    },
  },
  {
    name: 'retry middleware turns a total outage into an apology',
    format: 'json',
    truth: { text: 'Model call failed after 3 attempts', shownAt: 600, status: 'error' },
    build({ model }) {
      // The middleware backs off on real timers, which the virtual clock does not see.
      const retry = modelRetryMiddleware({ maxRetries: 2, initialDelayMs: 0 });
      return byInvoke(createAgent({ model: model('agent', fails(200)), middleware: [retry] }));
    },
  },
] satisfies Shape[];
