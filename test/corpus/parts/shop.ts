import { HumanMessage } from '@langchain/core/messages';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { ChatPromptTemplate } from '@langchain/core/prompts';
import { tool } from '@langchain/core/tools';
import { z } from 'zod';
import { SlowRetriever } from '../../support/graphs.ts';
import { sleep } from '../../support/virtual-time.ts';

export const ASKED = 'Will the Ridge jacket keep me dry in heavy rain?';
export const ANSWER = 'Yes, the Ridge jacket is rated to 20,000 mm and has taped seams, so it holds up in heavy rain.';
export const DRAFT = 'It should probably be fine in most weather, although I have not checked the rating.';
export const REFUSAL = 'Sorry, I can only help with questions about our outdoor gear.';
export const FACTS = [
  'Ridge jacket: three-layer shell, hydrostatic head 20,000 mm.',
  'All seams on Ridge garments are taped at the factory.',
  'Wash shells at 30 degrees and renew the coating each season.',
  'Unworn items may be returned within sixty days.',
];

/** A graph's input. It is made anew each time, because a graph writes an id on each message. */
export const chat = () => ({ messages: [new HumanMessage(ASKED)] });

export const catalogue = (milliseconds) => new SlowRetriever(milliseconds, FACTS);
export const joinDocuments = (documents) => documents.map(({ pageContent }) => pageContent).join('\n');

export const promptOf = (template) => ChatPromptTemplate.fromTemplate(template);
export const textChain = (template, model) => promptOf(template).pipe(model).pipe(new StringOutputParser());

export const toolOf = (name, action, fields = {}) =>
  tool(action, { name, description: name.replaceAll('_', ' '), schema: z.object({ query: z.string() }), ...fields });

export const slowTool = (name, milliseconds, result, fields = {}) =>
  toolOf(name, () => sleep(milliseconds, result), fields);

export const searchTool = (milliseconds) => slowTool('search_catalogue', milliseconds, FACTS[0]);

/** A tool that hands its query to another agent, and returns that agent's last message. */
export const subAgentTool = (name, agent) =>
  toolOf(name, async ({ query }) => (await agent.invoke({ messages: [new HumanMessage(query)] })).messages.at(-1).text);
