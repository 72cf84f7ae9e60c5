import { Document } from '@langchain/core/documents';
import { HumanMessage } from '@langchain/core/messages';
import { ChatPromptTemplate } from '@langchain/core/prompts';
import { tool } from '@langchain/core/tools';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { estimatePrompt } from '../../src/api/estimate-prompt.ts';
import { toolSchemas } from '../../src/observe/langchain/prompt/tool-schemas.ts';
import { madeUpTexts } from './made-up-text.ts';

const search = tool(() => '', { name: 'search', description: 'Finds lamps', schema: z.object({ query: z.string() }) });
const words = (text) => text.split(' ').length;

test('splits the value of a template, and the parts add up', async () => {
  const [used, unused] = madeUpTexts(2, 1000).map((pageContent) => new Document({ pageContent }));
  const prompt = await ChatPromptTemplate.fromMessages([
    ['system', 'Answer from these: {documents}'],
    ['human', 'Hello'],
    ['ai', 'Hi'],
    ['human', 'Any lamps?'],
  ]).invoke({ documents: used.pageContent });
  const options = { tools: [search], model: 'gpt-4o', retrieved: [used, unused], countTokens: words };

  const { total, parts } = estimatePrompt(prompt, options);
  expect(parts).toMatchObject({ system: 8, history: 10, retrieved: words(used.pageContent), context: 9 });
  expect(parts.tools).toBeGreaterThan(0);
  expect(total).toBe(27 + parts.retrieved + parts.tools);
});

test('a string is a user message', () => {
  expect(estimatePrompt('Any lamps?')).toEqual(estimatePrompt([new HumanMessage('Any lamps?')]));
  expect(estimatePrompt(['Any lamps?'])).toEqual(estimatePrompt('Any lamps?'));
});

describe('repeated', () => {
  const repeated = (input) => estimatePrompt(input, { countTokens: words }).repeated;

  test.each([
    ['nothing where each sentence is new', 'Be brief and kind. Be brief and clear.', 0],
    ['each copy after the first', 'Never guess a price. A lamp. Never guess a price. Never guess a price.', 8],
    ['lines', 'All rights reserved\nA lamp\n  All rights reserved\n', 3],
    ['lines in a JSON string', JSON.stringify('One\nAll rights reserved\nTwo\nAll rights reserved\n'), 3],
    ['across messages', [['system', 'Never guess a price.'], 'A lamp? Never guess a price.'], 4],
    ['sentences with no spaces between them', '请不要猜测商品价格。台灯。请不要猜测商品价格。', 1],
    ['no part of a sentence with a number in it', 'The price is 3.50 now. The price is 3.75 now.', 0],
    ['no closing braces', '{\n}\n{\n}\n', 0],
  ])('counts %s', (_, input, tokens) => {
    expect(repeated(input)).toBe(tokens);
  });
});

describe('toolSchemas', () => {
  const json = { type: 'object', properties: { query: { type: 'string' } } };

  test.each([
    ['zod 4', z.object({ query: z.string() })],
    ['zod 3', z3.object({ query: z3.string() })],
    ['JSON Schema', json],
  ])('converts a tool with %s', (_, schema) => {
    const converted = toolSchemas([tool(() => '', { name: 'search', description: 'Finds lamps', schema })]);
    expect(converted).toMatchObject([{ name: 'search', description: 'Finds lamps', parameters: json }]);
  });

  test('converts a tool once, and passes others through', () => {
    const plain = { name: 'search', input_schema: json };
    const [converted, passed] = toolSchemas([search, plain]);
    expect(toolSchemas([search])[0]).toBe(converted);
    expect(passed).toBe(plain);
  });
});
