import { AIMessage } from '@langchain/core/messages';
import { createAgent, createMiddleware } from 'langchain';
import { sleep } from '../../support/virtual-time.ts';
import { into, replyWith, rowOf, stateOf } from '../parts/graphs.ts';
import { byInvoke, byMessages, byUpdates, fromNodes } from '../parts/readers.ts';
import { calls, says } from '../parts/replies.ts';
import { ANSWER, DRAFT, REFUSAL, searchTool } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const SAFE = 'SAFE: nothing here breaks the policy.';
const UNSAFE = 'UNSAFE: this breaks the policy on product claims.';
const contactAt = (address) => `Write to ${address} and our repair team will reproof the jacket for free.`;

export default [
  {
    name: 'an input guardrail ends an agent before its model runs',
    format: 'json',
    truth: { text: REFUSAL, shownAt: 210 },
    build({ model }) {
      const guard = model('guard', says(UNSAFE, 160, 50));
      const screenInput = createMiddleware({
        name: 'ScreenInput',
        beforeAgent: {
          canJumpTo: ['end'],
          async hook({ messages }) {
            if ((await guard.invoke(messages)).text !== SAFE)
              return { messages: [new AIMessage(REFUSAL)], jumpTo: 'end' };
          },
        },
      });
      return byInvoke(createAgent({ model: model('agent', says(ANSWER, 300, 200)), middleware: [screenInput] }));
    },
  },
  {
    name: 'an input guardrail passes, and the agent streams a preamble and then its answer',
    format: 'text',
    truth: { text: ANSWER, shownAt: 810, model: 'agent' },
    build({ model }) {
      const guard = model('guard', says(SAFE, 110, 40));
      const screenInput = createMiddleware({
        name: 'ScreenInput',
        async beforeAgent({ messages }) {
          if ((await guard.invoke(messages)).text !== SAFE) throw new Error('Blocked');
        },
      });
      const preamble = [...says('Let me look that up in the catalogue. ', 170, 50), ...calls('search_catalogue', 30)];
      const agent = createAgent({
        model: model('agent', preamble, says(ANSWER, 270, 310)),
        tools: [searchTool(140)],
        middleware: [screenInput],
      });
      return byMessages(agent, fromNodes('model_request'));
    },
  },
  {
    name: 'an output guardrail writes its verdict to `result` after the streamed answer',
    format: 'sse',
    truth: { text: ANSWER, shownAt: 240, model: 'writer' },
    build({ model }) {
      const graph = rowOf(stateOf('result'), {
        respond: replyWith(model('writer', says(ANSWER, 240, 380))),
        moderate: into('result', model('guard', says(SAFE, 190, 60))),
      }).compile();
      return byMessages(graph, fromNodes('respond'));
    },
  },
  {
    name: 'an output guardrail blocks the draft and puts a refusal in `message`',
    format: 'ndjson',
    truth: { text: REFUSAL, shownAt: 880 },
    build({ model }) {
      const graph = rowOf(stateOf('draft', 'message'), {
        write: into('draft', model('writer', says(DRAFT, 220, 260))),
        moderate: () => sleep(400, { message: REFUSAL }),
      }).compile();
      return byUpdates(graph, (update) => update.moderate?.message);
    },
  },
  {
    name: 'an output guardrail redacts an address, and then asks a model for a verdict',
    format: 'json',
    truth: { text: contactAt('[hidden]'), shownAt: 770, model: 'agent' },
    build({ model }) {
      const guard = model('guard', says(SAFE, 150, 40));
      const redact = createMiddleware({
        name: 'Redact',
        async afterAgent({ messages }) {
          const { id, text } = messages.at(-1);
          const redacted = text.replace(/\S+@\S+/, '[hidden]');
          const isSafe = (await guard.invoke(redacted)).text === SAFE;
          return { messages: [new AIMessage({ id, content: isSafe ? redacted : REFUSAL })] };
        },
      });
      return byInvoke(
        createAgent({ model: model('agent', says(contactAt('sam@example.com'), 260, 320)), middleware: [redact] }),
      );
    },
  },
] satisfies Shape[];
