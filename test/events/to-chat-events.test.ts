import { AIMessage } from '@langchain/core/messages';
import { JsonOutputParser, StringOutputParser } from '@langchain/core/output_parsers';
import { RunnablePassthrough } from '@langchain/core/runnables';
import { traceStream } from 'first-text';
import { chatResponse, readChatEvents, toChatEvents } from 'first-text/events';
import { createAgent } from 'langchain';
import { expect, test } from 'vitest';
import { CALLS_LOOKUP, into, line, lookup, QUESTION, replyWith } from '../support/graphs.ts';
import { drain, statsOf, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const provider = useProvider();

const WORDS = [' ', 'Yes', ' it', ' is', ' is'];
const model = () => provider.model('m', [{ reasoning: 'Hmm.' }, ...WORDS.map((text) => ({ text }))]);
const graph = () =>
  line({ pick: into('route', provider.model('router', [{ text: 'product' }])), respond: replyWith(model()) });
const eventsOf = (start, options = {}) => drain(toChatEvents(traceStream('chat', start, options)));
const textOf = (events) =>
  events
    .filter(({ type }) => type === 'text')
    .map(({ text }) => text)
    .join('');
const chain = () => model().pipe(new StringOutputParser());

test('events say where they came from, and start and end with the request', async () => {
  const stream = traceStream('chat', () => graph().stream(QUESTION, { streamMode: 'messages' }));
  const events = await drain(toChatEvents(stream, { stats: true, reasoning: true }));

  const stats = await stream.stats;
  const [router, answer] = stats.calls.map(({ id, node }) => ({ call: id, node }));
  expect(events).toEqual([
    { type: 'start', version: 1, requestId: stats.requestId, traceId: stats.traceId },
    { type: 'text', text: 'product', ...router },
    { type: 'reasoning', text: 'Hmm.', ...answer },
    ...WORDS.map((text) => ({ type: 'text', text, ...answer })),
    { type: 'end', status: 'completed', stats },
  ]);
});

test.each([
  ['messages', () => graph().stream(QUESTION, { streamMode: 'messages' })],
  ['updates', () => graph().stream(QUESTION)],
  ['values', () => graph().stream(QUESTION, { streamMode: 'values' })],
  ['several modes', () => graph().stream(QUESTION, { streamMode: ['messages', 'updates', 'values'] })],
  ['SSE', () => graph().stream(QUESTION, { streamMode: ['messages', 'values'], encoding: 'text/event-stream' })],
  ['v2 events', () => graph().streamEvents(QUESTION, { version: 'v2' })],
  ['v3 events', () => graph().streamEvents(QUESTION, { version: 'v3' })],
])('%s: answerFrom leaves the answer, whole and once', async (_name, start) => {
  expect(textOf(await eventsOf(start, { answerFrom: { node: 'respond' } }))).toBe(WORDS.join(''));
});

test.each([
  ['a model', () => model().stream('Hi')],
  ['a chain', () => chain().stream('Hi')],
  ["a chain's events", () => chain().streamEvents('Hi', { version: 'v2' })],
  [
    'a retrieval chain',
    () =>
      RunnablePassthrough.assign({ context: () => 'Notes' })
        .assign({
          answer: RunnablePassthrough.assign({})
            .pipe(() => 'Hi')
            .pipe(chain()),
        })
        .stream({ question: 'Is it?' }),
  ],
  ['a gateway', () => toChatEvents(traceStream('service', () => model().stream('Hi')))],
])('%s gives its text whole and once, and nothing else', async (_name, start) => {
  expect(textOf(await eventsOf(start))).toBe(WORDS.join(''));
});

test.each([
  [
    'a canned reply',
    () =>
      line({ decline: () => ({ messages: [new AIMessage('No.')] }) }).stream(QUESTION, {
        streamMode: ['messages', 'values'],
      }),
    'No.',
  ],
  [
    'a canned field',
    () => line({ decline: () => ({ answer: 'No.' }) }).stream({ question: 'Is it?' }, { streamMode: 'values' }),
    'No.',
  ],
  [
    'a returnDirect tool',
    () =>
      createAgent({
        model: provider.model('m', [CALLS_LOOKUP]),
        tools: [lookup(() => 'Found', { returnDirect: true })],
      }).stream(QUESTION, { streamMode: 'messages' }),
    'Found',
  ],
  [
    'parsed output',
    () =>
      provider
        .model('m', [{ text: '{"a":"x' }, { text: 'y"}' }])
        .pipe(new JsonOutputParser())
        .stream('Hi'),
    '{"a":"xy"}',
  ],
])('%s reaches the page', async (_name, start, text) => {
  expect(textOf(await eventsOf(start))).toBe(text);
});

test('a tool is named, and its arguments and result stay on the server', async () => {
  const agent = createAgent({
    model: provider.model('m', [CALLS_LOOKUP], [{ text: 'Yes' }]),
    tools: [lookup(() => 'Secret')],
  });
  for (const start of [
    () => agent.streamEvents(QUESTION, { version: 'v3' }),
    () => agent.stream(QUESTION, { streamMode: ['messages', 'updates', 'tools'] }),
  ]) {
    provider.script('m', [CALLS_LOOKUP], [{ text: 'Yes' }]);
    expect((await eventsOf(start)).slice(1, -1).map((event) => [event.type, event.name ?? event.text])).toEqual([
      ['tool', 'lookup'],
      ['text', 'Yes'],
    ]);
  }
});

test.each(['v2', 'v3'])('%s events give a canned reply once', async (version) => {
  const decline = () => ({ messages: [new AIMessage('No.')] });

  expect(textOf(await eventsOf(() => line({ decline }).streamEvents(QUESTION, { version })))).toBe('No.');
});

test.each(['updates', 'values'])(
  "%s: a router's field stays off the page, with no answerFrom too",
  async (streamMode) => {
    expect(textOf(await eventsOf(() => graph().stream(QUESTION, { streamMode })))).toBe(WORDS.join(''));
  },
);

test('tokens that the application rewrites into a result field reach the page whole', async () => {
  async function* shout() {
    for await (const text of await chain().stream('Hi')) yield { answer: text.toUpperCase() };
  }

  expect(textOf(await eventsOf(shout))).toBe(WORDS.join('').toUpperCase());
});

test('a field of any other name needs getText, and a diagnostic says so', async () => {
  const start = () => line({ write: into('draft', model()) }).stream(QUESTION);

  expect(textOf(await eventsOf(start))).toBe('');
  expect(tracing.takeWarnings()).toEqual([expect.stringContaining('getText')]);
  expect(textOf(await eventsOf(start, { getText: ({ write }) => write?.draft }))).toBe(WORDS.join(''));
});

test("a gateway's wait for the service behind it is IO", async () => {
  const service = chatResponse(
    traceStream('service', () => provider.model('m', [{ wait: 300 }, { text: 'Yes' }]).stream('Hi')),
  );
  const { wait, time } = await statsOf(traceStream('gateway', () => readChatEvents(service)));

  expect(wait.io).toBeGreaterThan(250);
  expect(time.io).toBeGreaterThan(250);
});

test('a failure is the last event, with none of its text', async () => {
  const events = await eventsOf(() =>
    provider.model('m', [{ text: 'Yes' }, { wait: 20 }, { fail: 'Secret' }]).stream('Hi'),
  );

  expect(events.slice(1)).toEqual([expect.objectContaining({ text: 'Yes' }), { type: 'error', code: 'failed' }]);
});
