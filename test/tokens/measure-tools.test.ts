import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { billingFor } from '../../src/derive/tokens/billing.ts';
import { measureTools } from '../../src/observe/langchain/prompt/measure-prompt.ts';

const weather = {
  name: 'get_weather',
  description: 'Get the current weather in a city.',
  parameters: {
    type: 'object',
    properties: {
      city: { type: 'string', description: 'The name of the city, in English' },
      unit: { type: 'string', enum: ['celsius', 'fahrenheit'] },
      days: { type: 'array', items: { type: 'number' } },
    },
    required: ['city'],
    additionalProperties: false,
  },
};
const costOfAnother = (tool, model) => measureTools([weather, tool], { model }) - measureTools([weather], { model });

test('a tool costs GPT about what its declaration does', () => {
  const declaration = `// Get the current weather in a city.
type get_weather = (_: {
// The name of the city, in English
city: string,
unit?: "celsius" | "fahrenheit",
days?: number[],
}) => any;

`;
  expect(Math.abs(costOfAnother(weather, 'gpt-4o') / countTokens(declaration) - 1)).toBeLessThan(0.1);
});

test('a tool costs an open model about what its JSON does', () => {
  const json = JSON.stringify({ type: 'function', function: weather }).replaceAll(/(["\]}e][:,])(?! )/g, '$1 ');
  expect(Math.abs(costOfAnother(weather, 'llama3.2') / countTokens(json) - 1)).toBeLessThan(0.1);
});

test("Claude's preamble is paid once, and depends on the choice of tool", () => {
  const model = 'claude-sonnet-4-5';
  const auto = measureTools([weather], { model });
  expect(Math.abs(auto - costOfAnother(weather, model) - 496)).toBeLessThanOrEqual(1);
  expect(measureTools([weather], { model, params: { tool_choice: { type: 'any' } } }) - auto).toBe(588 - 496);
});

test('a reference costs what it stands for, and a recursive one is written once', () => {
  const tool = (place, $defs) => ({ name: 'go', parameters: { $defs, properties: { place } } });
  const reference = { $ref: '#/$defs/Place' };
  const inline = measureTools([tool(weather.parameters)], {});
  expect(measureTools([tool(reference, { Place: weather.parameters })], {})).toBe(inline);
  expect(measureTools([tool(reference, { Place: { properties: { inside: reference } } })], {})).toBeLessThan(inline);
});

test("deferred tools and the provider's own cost nothing", () => {
  expect(measureTools([{ type: 'web_search' }, { googleSearch: {} }, { ...weather, defer_loading: true }], {})).toBe(0);
});

test.each([
  ['claude-3-5-haiku-latest', 'anthropic', 264],
  ['claude-3-7-sonnet-20250219', 'anthropic', 313],
  ['claude-sonnet-4-20250514', 'anthropic', 313],
  ['claude-opus-4-1', 'anthropic', 313],
  ['us.anthropic.claude-haiku-4-5-20251001-v1:0', 'amazon_bedrock', 496],
  ['anthropic/claude-sonnet-4.6', 'openai', 497],
  ['claude-opus-4-8', undefined, 290],
  ['claude-sonnet-5', 'anthropic', 354],
  ['an-alias', 'anthropic', 354],
  ['gpt-4.1', 'openai', 14],
  ['Qwen/Qwen3-8B', 'openai', 80],
  ['an-alias', 'ollama', 80],
  [undefined, undefined, 14],
])('%s through %s has a tool preamble of %i', (model, provider, tokens) => {
  expect(billingFor(model, provider).toolPreamble).toBe(tokens);
});
