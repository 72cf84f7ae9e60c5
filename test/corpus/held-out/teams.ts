import { HumanMessage, ToolMessage } from '@langchain/core/messages';
import { Command, END } from '@langchain/langgraph';
import { createAgent, createMiddleware } from 'langchain';
import { z } from 'zod';
import { graphOf, replyWith, stateOf } from '../parts/graphs.ts';
import { byEventsV3, byInvoke, byUpdates } from '../parts/readers.ts';
import { calls, choosing, says } from '../parts/replies.ts';
import { searchTool, toolOf } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const NOTES = 'Notes: three-layer shell; 20,000 mm; factory-taped seams; coating needs renewing every season.';
const ARTICLE =
  'Few shells at this price are as well sealed as the Ridge. Its three layers stand up to 20,000 mm of water, and tape ' +
  'closes every seam before it leaves the factory. Renew the coating each season and it will see you through the worst rain.';
const REFUND = 'I can see two charges of £189 for order 1042. The second goes back to your card within five days.';
const REPAIR = 'Good news: your jacket is still under warranty. Post it to us and we will retape the seam for free.';

/** A graph whose supervisor sends work to its `members` until `chooseNext` says to finish. */
function teamOf(chooseNext, members) {
  const reportOf = (name, member) => async (state) => {
    const { messages } = await member.invoke({ messages: state.messages });
    return new Command({
      goto: 'supervisor',
      update: { messages: [new HumanMessage({ name, content: messages.at(-1).text })] },
    });
  };
  const nodes = Object.entries(members).map(([name, member]) => [
    name,
    [reportOf(name, member), { ends: ['supervisor'] }],
  ]);
  const supervise = async ({ messages }) => new Command({ goto: await chooseNext(messages) });
  return graphOf(stateOf(), {
    supervisor: [supervise, { ends: [...Object.keys(members), END] }],
    ...Object.fromEntries(nodes),
  }).compile();
}

export default [
  {
    name: 'a director leads a research team and a writing team, each with a supervisor of its own',
    format: 'json',
    truth: { text: ARTICLE, shownAt: 3420, model: 'author' },
    build({ model }) {
      const research = teamOf(choosing(model, 'research-lead', 150, 'searcher', END), {
        searcher: createAgent({
          model: model('searcher', calls('search_catalogue', 190), says(NOTES, 230, 340)),
          tools: [searchTool(120)],
        }),
      });
      const writing = teamOf(choosing(model, 'writing-lead', 160, 'author', END), {
        author: createAgent({ model: model('author', says(ARTICLE, 330, 1050)) }),
      });
      return byInvoke(teamOf(choosing(model, 'director', 180, 'research', 'writing', END), { research, writing }));
    },
  },
  {
    name: 'front-line support asks the customer to hold, and billing answers; each reply is then classified',
    format: 'sse',
    truth: { text: REFUND, shownAt: 1440, model: 'billing' },
    build({ model }) {
      const replyAndRoute = (representative, chooseNext) => async (state) => {
        const { messages } = await replyWith(representative)(state);
        return { messages, next: await chooseNext(messages[0].text) };
      };
      const graph = graphOf(stateOf('next'), {
        frontLine: replyAndRoute(
          model('front-line', says('Sorry about that! Please hold while I fetch a colleague from billing.', 230, 190)),
          choosing(model, 'triage', 170, 'billing'),
        ),
        billing: replyAndRoute(model('billing', says(REFUND, 280, 410)), choosing(model, 'escalation', 160, END)),
      })
        .addConditionalEdges('frontLine', ({ next }) => next)
        .addConditionalEdges('billing', ({ next }) => next)
        .compile();
      return byUpdates(graph, (update) => (update.frontLine ?? update.billing).messages[0].text, {
        messages: [new HumanMessage('I was charged twice for my jacket.')],
      });
    },
  },
  {
    name: 'one support agent changes its role when a tool records the warranty, read by v3 events',
    format: 'text',
    truth: { text: REPAIR, shownAt: 570, model: 'support' },
    build({ model }) {
      const recordWarranty = toolOf('record_warranty', (_input, { toolCall }) => {
        const receipt = new ToolMessage({ content: 'In warranty', tool_call_id: toolCall.id });
        return new Command({ update: { role: 'repairs', messages: [receipt] } });
      });
      const promptByRole = createMiddleware({
        name: 'PromptByRole',
        stateSchema: z.object({ role: z.string().default('intake') }),
        wrapModelCall: (request, handler) =>
          handler({ ...request, systemPrompt: `You work in ${request.state.role}.` }),
      });
      const agent = createAgent({
        model: model('support', calls(recordWarranty.name, 260), says(REPAIR, 310, 390)),
        tools: [recordWarranty],
        middleware: [promptByRole],
      });
      return byEventsV3(agent, undefined, { messages: [new HumanMessage('My month-old jacket leaks at a seam.')] });
    },
  },
] satisfies Shape[];
