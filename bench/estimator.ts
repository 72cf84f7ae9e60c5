// CPU time of the token estimate. Usage: tsx --single-threaded-gc bench/estimator.ts
import { estimatePrompt } from '../src/api/estimate-prompt.ts';
import { measurePrompt, type Prompt } from '../src/observe/langchain/prompt/measure-prompt.ts';
import { madeUpText, madeUpTexts } from '../test/tokens/made-up-text.ts';

const ROUNDS = 101;
const CHARACTERS_PER_ROUND = 300_000;

const message = (type: string, content: string): object => ({ type, content });
const question = message('human', 'Which lamps can be delivered by Friday?');

const tools = madeUpTexts(20, 120).map((description, n) => {
  const properties = Object.fromEntries(
    ['query', 'category', 'region', 'cursor'].map((name) => [name, { type: 'string', description: madeUpText(n, 40) }]),
  );
  const parameters = { type: 'object', properties, required: ['query'], additionalProperties: false };
  return { type: 'function', function: { name: `search_catalogue_${n}`, description, parameters } };
});

function withDocuments(count: number, length: number, write: (documents: string[]) => string): Prompt {
  const retrieved = madeUpTexts(count, length);
  return { messages: [message('system', write(retrieved)), question], retrieved };
}

/** The last call of an agent whose every step put one retrieved document in a JSON tool result. */
function agent(steps: number): Prompt {
  const retrieved = madeUpTexts(steps, 1_000);
  const turns = retrieved.flatMap((text, n) => [
    { type: 'ai', content: '', tool_calls: [{ name: 'search', args: { query: `lamp ${n}` } }] },
    message('tool', JSON.stringify({ text })),
  ]);
  return { messages: [question, ...turns], retrieved };
}

const large = [message('system', madeUpText(0, 200_000)), question];
const cases: [name: string, prompt: Prompt, measure?: (prompt: Prompt) => unknown][] = [
  ['One line', { messages: [question], model: 'gpt-4o' }],
  ['200 kB, 20 tools, GPT', { messages: large, params: { tools }, model: 'gpt-4o' }],
  ['200 kB, 20 tools, Claude', { messages: large, params: { tools }, model: 'claude-sonnet-4-5' }],
  ['200 kB in 200 messages', { messages: madeUpTexts(200, 1_000).map((text) => message('human', text)) }],
  ['4 kB, 4 documents, used', withDocuments(4, 1_000, (documents) => documents.join('\n\n'))],
];
for (const [size, count] of [
  ['200 kB', 20],
  ['2 MB', 200],
] as const) {
  const name = `${size}, ${count} documents`;
  cases.push(
    [`${name}, used`, withDocuments(count, 10_000, (documents) => documents.join('\n\n'))],
    [`${name}, as JSON`, withDocuments(count, 10_000, (documents) => JSON.stringify(documents))],
    [`${name}, unused`, withDocuments(count, 10_000, () => madeUpText(0, count * 10_000))],
  );
}
cases.push(
  ['Agent, step 200, no retrieval', { ...agent(200), retrieved: undefined }],
  ['Agent, step 20, 20 documents', agent(20)],
  ['Agent, step 200, 200 documents', agent(200)],
  ['`estimatePrompt`, 200 kB', { messages: large }, ({ messages }) => estimatePrompt(messages)],
);

console.log('| Prompt | µs per call |\n|---|--:|');
for (const [name, prompt, measure = measurePrompt] of cases) {
  const json = JSON.stringify(prompt);
  const calls = Math.ceil(CHARACTERS_PER_ROUND / json.length);
  const rounds = Array.from({ length: 2 * ROUNDS }, () => {
    // Every call gets objects and strings that no call has seen.
    const copies: Prompt[] = Array.from({ length: calls }, () => JSON.parse(json));
    const start = process.cpuUsage();
    for (const copy of copies) measure(copy);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / calls;
  });
  const warm = rounds.slice(ROUNDS).sort((a, b) => a - b);
  console.log(`| ${name} | ${warm[ROUNDS >> 1]?.toFixed(1)} |`);
}
