import { Command, entrypoint, interrupt, MemorySaver, task } from '@langchain/langgraph';
import { createAgent, humanInTheLoopMiddleware } from 'langchain';
import { byInvoke, byMessages } from '../parts/readers.ts';
import { calls, says } from '../parts/replies.ts';
import { ASKED, chat, slowTool } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const THREAD = { configurable: { thread_id: 'review' } };
const ORDERED = 'Done! Order 2077 is confirmed.';
const STIFF_EMAIL = 'Dear customer,\n\nThe garment in question meets our waterproofing standard.\n\nCustomer Services';
const WARM_EMAIL =
  'Hi Sam,\n\nThanks for asking! The Ridge will keep you dry however hard it rains.\n\nHappy hiking,\nIda';

// Each shape runs to its interrupt before the clock starts, so the request is the one that resumes it.
export default [
  {
    name: 'a person approves a tool call, and the resumed agent confirms it',
    format: 'sse',
    truth: { text: ORDERED, shownAt: 630, model: 'agent' },
    async build({ model }) {
      const agent = createAgent({
        model: model('agent', calls('place_order', 220), says(ORDERED, 250, 110)),
        tools: [slowTool('place_order', 380, 'Created order 2077')],
        middleware: [humanInTheLoopMiddleware({ interruptOn: { place_order: true } })],
        checkpointer: new MemorySaver(),
      }).withConfig(THREAD);
      await agent.invoke(chat());
      return byMessages(agent, undefined, { input: new Command({ resume: { decisions: [{ type: 'approve' }] } }) });
    },
  },
  {
    name: 'a person asks for changes to an email, and the resumed functional workflow returns both versions',
    format: 'json',
    truth: { text: WARM_EMAIL, shownAt: 860, model: 'reviser' },
    async build({ model }) {
      const writingTask = (name, reply) => {
        const writer = model(name, reply);
        return task(name, async (prompt) => (await writer.invoke(prompt)).text);
      };
      const draft = writingTask('drafter', says(STIFF_EMAIL, 270, 350));
      const revise = writingTask('reviser', says(WARM_EMAIL, 340, 520));
      const workflow = entrypoint({ name: 'email', checkpointer: new MemorySaver() }, async (question) => {
        const original = await draft(question);
        const feedback = interrupt({ original });
        return { original, feedback, email: await revise(`${feedback}\n\n${original}`) };
      }).withConfig(THREAD);
      await workflow.invoke(ASKED);
      return byInvoke(workflow, new Command({ resume: 'Make it friendlier.' }), ({ email }) => email);
    },
  },
] satisfies Shape[];
