import { AIMessage, ChatMessage, HumanMessage, SystemMessage, ToolMessage } from '@langchain/core/messages';
import fc from 'fast-check';
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { measurePrompt } from '../../src/observe/langchain/prompt/measure-prompt.ts';
import { madeUpText } from './made-up-text.ts';

const total = (parts) => Object.values(parts).reduce((a, b) => a + b);
const measure = (messages, rest = {}) => measurePrompt({ messages, model: 'gpt-4o', ...rest });

/** Each `#` is worth 1,000 tokens, so the thousands of a part say which texts are in it. */
function marks(messages, rest = {}) {
  const parts = measurePrompt({ messages, ...rest }, (text) => 1000 * (text.split('#').length - 1));
  return Object.fromEntries(Object.entries(parts).map(([name, tokens]) => [name, Math.floor(tokens / 1000)]));
}
const call = (args) => new AIMessage({ content: '', tool_calls: [{ id: '1', name: 'search', args }] });

describe('parts', () => {
  test('the latest user message starts the context, and system messages count wherever they are', () => {
    const messages = [
      new SystemMessage('#'),
      new HumanMessage('#'),
      call({ query: '#' }),
      new ToolMessage('#', '1'),
      new AIMessage('#'),
      new ChatMessage('#', 'developer'),
      new HumanMessage('#'),
      call({ query: '#' }),
      new ToolMessage('#', '1'),
    ];
    expect(marks(messages)).toEqual({ system: 2, tools: 0, history: 4, retrieved: 0, context: 3 });
  });

  test('a part that the prompt lacks is 0', () => {
    expect(measure([new HumanMessage('Hello')])).toEqual({ system: 0, tools: 0, history: 0, retrieved: 0, context: 8 });
    expect(total(measure([], { params: { tools: [] } }))).toBe(0);
  });

  test('messages, objects, pairs and text blocks count alike', () => {
    const pairs = [
      ['system', 'Be brief.'],
      ['user', 'Hello'],
      ['assistant', 'Hi there'],
      ['user', 'Any lamps?'],
    ];
    const classes = { system: SystemMessage, user: HumanMessage, assistant: AIMessage };
    const expected = measure(pairs.map(([role, text]) => new classes[role](text)));
    expect(measure(pairs)).toEqual(expected);
    expect(measure(pairs.map(([role, content]) => ({ role, content })))).toEqual(expected);
    expect(measure(pairs.map(([role, text]) => ({ role, content: [{ type: 'text', text }] })))).toEqual(expected);
  });

  test("a text model's prompt has no framing", () => {
    expect(measurePrompt({ messages: ['Once upon a time'] }, (text) => o200k(text)).context).toBe(4);
  });

  test("a tool result in the user's role starts no turn", () => {
    const result = { role: 'user', content: [{ type: 'tool_result', content: [{ type: 'text', text: '#' }] }] };
    expect(marks([['user', '#'], result])).toMatchObject({ history: 0, context: 2 });
  });

  test('a tool call that is also a content block counts once', () => {
    const content = [{ type: 'tool_use', id: '1', name: 'search', input: { query: '#' } }];
    const tool_calls = [{ id: '1', name: 'search', args: { query: '#' } }];
    expect(marks([new AIMessage({ content, tool_calls })]).context).toBe(1);
    expect(marks([{ role: 'assistant', content }]).context).toBe(1);
  });

  test.each([
    ['gpt-5', 0, 0],
    ['claude-sonnet-4-5', 0, 1],
    ['claude-opus-4-6', 1, 1],
  ])('%s bills %i earlier and %i current thinking blocks', (model, history, context) => {
    const thought = new AIMessage({ content: [{ type: 'thinking', thinking: '#', signature: '#' }] });
    expect(marks([['user', 'a'], thought, ['user', 'b'], thought], { model })).toMatchObject({ history, context });
  });
});

describe('media', () => {
  const data = Buffer.from(madeUpText(1, 100_000)).toString('base64');
  const question = { type: 'text', text: 'What is this?' };

  test.each([
    { type: 'image_url', image_url: { url: `data:image/png;base64,${data}` } },
    { type: 'image_url', image_url: `data:image/png;base64,${data}` },
    { type: 'image', mimeType: 'image/png', data },
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data } },
    { type: 'input_audio', input_audio: { format: 'wav', data } },
    { type: 'file', source_type: 'base64', mime_type: 'application/pdf', data },
    { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data } },
    { type: 'media', mimeType: 'video/mp4', data },
    { inlineData: { mimeType: 'image/png', data } },
  ])('a $type block is not text', (block) => {
    for (const role of ['user', 'tool']) {
      expect(measure([{ role, content: [question, block] }])).toEqual(measure([{ role, content: [question] }]));
    }
  });
});

describe('retrieved text', () => {
  const document = madeUpText(1, 2000);
  const tokens = o200k(document);

  test.each([
    ['system', (text) => [new SystemMessage(`Answer from: ${text}`), new HumanMessage('Why?')]],
    ['context', (text) => [new HumanMessage(`<docs>${text}</docs> Why?`)]],
    ['context', (text) => [new HumanMessage('Why?'), new ToolMessage(JSON.stringify([{ text }]), '1')]],
    ['context', (text) => [['user', [{ type: 'document', source: { type: 'text', data: text } }]]]],
    ['context', (text) => [['tool', [{ type: 'search_result', content: [{ type: 'text', text }] }]]]],
    ['history', (text) => [new ToolMessage(text, '1'), new HumanMessage('Why?')]],
  ])('is taken out of the %s that holds it (%#)', (part, write) => {
    const parts = measure(write(document), { retrieved: [document] });
    expect(Math.abs(parts.retrieved / tokens - 1)).toBeLessThan(0.15);
    expect(Math.abs(parts[part] - measure(write(''))[part])).toBeLessThan(3);
    expect(Math.abs(total(parts) - total(measure(write(document))))).toBeLessThan(4);
  });

  test('that was not used changes nothing', () => {
    const messages = [new SystemMessage(document), new HumanMessage('Why?')];
    expect(measure(messages, { retrieved: [madeUpText(2, 2000)] })).toEqual(measure(messages));
  });
});

describe('countTokens', () => {
  const prompt = { messages: [['user', 'Hello']], model: 'claude-sonnet-4-5' };

  test('gets the text and the model, and is not scaled', () => {
    const calls = [];
    const { context } = measurePrompt(prompt, (...args) => calls.push(args) * 100);
    expect(calls).toEqual([['Hello', 'claude-sonnet-4-5']]);
    expect(context).toBe(107);
  });

  test.each([NaN, Infinity, -1, '3', undefined, Promise.resolve(3)])('may not return %s', (count) => {
    expect(() => measurePrompt(prompt, () => count)).toThrow(TypeError);
  });

  test('passes its error on', () => {
    const fail = () => {
      throw new Error('no tokenizer');
    };
    expect(() => measurePrompt(prompt, fail)).toThrow('no tokenizer');
  });
});

test('any messages and parameters give whole numbers', () => {
  const key = fc.constantFrom(
    ...['role', 'type', 'content', 'text', 'tool_calls', 'name', 'args', 'source', 'function', 'parameters'],
    ...['properties', 'items', 'enum', 'anyOf', '$ref', 'default', 'format', 'schema', 'functionDeclarations'],
  );
  const values = fc.array(fc.anything({ key, maxDepth: 4, withBigInt: true, withNullPrototype: true }));
  const property = fc.property(
    values,
    values,
    fc.constantFrom('gpt-5', 'claude-x', undefined),
    (messages, tools, model) => {
      const parts = measurePrompt({ messages, model, params: { tools, text: tools[0] } });
      expect(Object.values(parts).filter((tokens) => !Number.isInteger(tokens) || tokens < 0)).toEqual([]);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 200 });
});

test('arguments that refer to themselves end the walk', () => {
  const args = {};
  Object.assign(args, { left: args, right: args });
  expect(measure([{ role: 'assistant', tool_calls: [{ name: 'walk', args }] }]).context).toBeGreaterThan(0);
});
