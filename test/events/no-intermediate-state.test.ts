import { AIMessage, RemoveMessage, ToolMessage } from '@langchain/core/messages';
import { FakeListChatModel } from '@langchain/core/utils/testing';
import { Annotation, interrupt, MemorySaver, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { QUESTION } from '../support/graphs.ts';
import { useTracing } from '../support/tracing.ts';
import { pageUnder, SET_UPS, textsIn } from './page.ts';

const tracing = useTracing();

const FIELDS = ['answer', 'draft', 'result', 'output', 'content', 'text', 'message', 'response'];
const State = Annotation.Root({
  ...MessagesAnnotation.spec,
  ...Object.fromEntries([...FIELDS, 'notes'].map((name) => [name, Annotation()])),
});

/** What a node can do with a text that is its own alone. */
const WRITES = {
  ...Object.fromEntries(FIELDS.map((field) => [field, (text) => ({ [field]: text })])),
  nested: (text) => ({ notes: { answer: text, messages: [{ role: 'assistant', content: text }] } }),
  cleared: () => ({ answer: null }),
  said: (text) => ({ messages: [new AIMessage({ content: text, id: text })] }),
  tool: (text) => ({ messages: [new ToolMessage({ content: text, tool_call_id: 'c1', id: text })] }),
  retracted: (_text, { messages }) =>
    messages.length > 1 ? { messages: [new RemoveMessage({ id: messages.at(-1).id })] } : {},
};
const steps = fc.record({
  write: fc.constantFrom('answer', 'answer', 'said', 'said', ...Object.keys(WRITES)),
  byModel: fc.boolean(),
  inSubgraph: fc.nat(3).map((n) => n === 0),
});
const scenarios = fc.record({
  steps: fc.array(steps, { minLength: 1, maxLength: 5 }),
  ending: fc.constantFrom('whole', 'whole', 'whole', 'whole', 'interrupt', 'failure'),
  setUp: fc.constantFrom(...SET_UPS),
  state: fc.constantFrom('updates', 'values', ['updates', 'values']),
  others: fc.subarray(['messages', 'custom', 'debug', 'tasks', 'checkpoints']),
  isAlone: fc.boolean(),
  subgraphs: fc.boolean(),
  way: fc.constantFrom('stream', 'stream', 'generator', 'SSE', 'v2'),
});

function lineOf(nodes, options?) {
  const builder = new StateGraph(State);
  for (const [index, node] of nodes.entries())
    builder.addNode(`n${index}`, node).addEdge(index ? `n${index - 1}` : START, `n${index}`);
  return builder.compile(options);
}

function graphOf({ steps, ending }) {
  const nodes = steps.map(({ write, byModel, inSubgraph }, index) => {
    const model = new FakeListChatModel({ responses: [`<${index}>`] }).withConfig({ tags: ['nostream'] });
    const node = async (state) => WRITES[write](byModel ? (await model.invoke('Hi')).text : `<${index}>`, state);
    // A subgraph hands its whole state back, in which a removal does not show.
    return inSubgraph && write !== 'retracted' ? lineOf([node]) : node;
  });
  if (ending === 'interrupt') nodes.push(() => interrupt('Send it?'));
  if (ending === 'failure') nodes.push(() => Promise.reject(new Error('Failed')));
  return lineOf(nodes, { checkpointer: new MemorySaver() });
}

/** The rule, worked out from the steps alone. */
function replyOf({ steps, ending }) {
  const messages = [];
  let answer = '';
  for (const [index, { write }] of steps.entries()) {
    if (write === 'answer') answer = `<${index}>`;
    if (write === 'cleared') answer = '';
    if (write === 'said' || write === 'tool') messages.push(write === 'said' ? `<${index}>` : '');
    if (write === 'retracted') messages.pop();
  }
  return ending === 'whole' ? messages.at(-1) || answer : '';
}

test('no intermediate value of a state reaches the page, and the final reply does, once', async () => {
  let replies = 0;
  const property = fc.asyncProperty(scenarios, async (scenario) => {
    const { steps, setUp, state, others, isAlone, subgraphs, way } = scenario;
    // In `messages` mode an assistant's message is live, and so no mere value of the state.
    const hasMessage = steps.some(({ write }) => write === 'said');
    const streamMode = isAlone ? state : [state, others.filter((mode) => !(hasMessage && mode === 'messages'))].flat();
    const graph = graphOf(scenario);
    const options = { streamMode, subgraphs, configurable: { thread_id: '1' } };
    const start = {
      stream: (config) => graph.stream(QUESTION, { ...config, ...options }),
      SSE: (config) => graph.stream(QUESTION, { ...config, ...options, encoding: 'text/event-stream' }),
      v2: (config) => graph.streamEvents(QUESTION, { ...config, ...options, version: 'v2' }),
      async *generator(config) {
        yield* await start.stream(config);
      },
    };
    const texts = textsIn(await pageUnder(tracing, setUp).events(start[way]));

    const reply = replyOf(scenario);
    expect(texts).toEqual(reply ? [reply] : []);
    if (reply) replies++;
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 20270104), numRuns: Number(process.env.RUNS ?? 150) });

  expect(replies).toBeGreaterThan(30);
}, 300_000);
