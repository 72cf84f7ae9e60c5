import { AIMessage, RemoveMessage, ToolMessage } from '@langchain/core/messages';
import { RunnableLambda } from '@langchain/core/runnables';
import {
  Annotation,
  Command,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  START,
  StateGraph,
} from '@langchain/langgraph';
import { createAgent, toolStrategy } from 'langchain';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { CALLS_LOOKUP, into, line, lookup, QUESTION, replyWith } from '../support/graphs.ts';
import { drain, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';
import { pageUnder, SET_UPS } from './page.ts';

const tracing = useTracing();
const provider = useProvider();

const DRAFT = 'Please call our customer Bob on 555-0100 today';
const REDACTED = 'Please call our customer Bob on [phone] today';
const redact = (text) => text.replace(/(?<= )555-\d+/, '[phone]');
let models = 0;
const saying = (text) =>
  provider.model(
    `m${models++}`,
    text.split(/(?= )/).map((word) => ({ text: word })),
  );
const quietly = (text) => saying(text).withConfig({ tags: ['nostream'] });
const canned = (content, id?) => () => ({ messages: [new AIMessage({ content, id })] });

function graphOf(fields, nodes, schemas = {}) {
  const builder = new StateGraph({
    stateSchema: Annotation.Root({ ...MessagesAnnotation.spec, ...fields }),
    ...schemas,
  });
  let previous = START;
  for (const [name, node] of Object.entries(nodes)) {
    builder.addNode(name, node).addEdge(previous, name);
    previous = name;
  }
  return builder.compile();
}
const fieldsNamed = (...names) => Object.fromEntries(names.map((name) => [name, Annotation()]));
const WORKING = fieldsNamed(
  ...'draft answer message result notes docs content type text structuredResponse'.split(' '),
);

describe.each(SET_UPS)('with %s', (setUp) => {
  const page = pageUnder(tracing, setUp);
  const isPatched = setUp === 'the instrumentation';
  const isSeen = setUp !== 'no instrumentation';

  describe.each(['updates', 'values'])('%s', (streamMode) => {
    const streamOf =
      (graph, more = {}, input = QUESTION) =>
      (config) =>
        graph.stream(input, { ...config, streamMode, ...more });
    const textOf = (nodes, options?) => page.text(streamOf(graphOf(WORKING, nodes)), options);

    test.each([undefined, { node: 'write' }, { node: 'mask' }])(
      'a redacted reply is sent, and its draft is not, with answerFrom %j',
      async (answerFrom) => {
        for (const field of ['draft', 'answer']) {
          const nodes = { write: into(field, quietly(DRAFT)), mask: (state) => ({ answer: redact(state[field]) }) };
          expect(await textOf(nodes, { answerFrom })).toBe(REDACTED);
        }
      },
    );

    test.each([
      ['a blocked draft', () => ({ write: into('draft', saying(DRAFT)), guard: () => ({ message: 'Sorry.' }) }), ''],
      ['a cleared answer', () => ({ write: into('answer', saying(DRAFT)), guard: () => ({ answer: null }) }), ''],
      ["a classifier's notes", () => ({ classify: into('notes', saying('Likely fraud')) }), ''],
      [
        'rows in result',
        () => ({ run: () => ({ result: 'Salaries' }), respond: into('answer', saying('Ten.')) }),
        'Ten.',
      ],
      ['documents', () => ({ find: () => ({ docs: [{ content: 'Secret' }], content: 'Secret' }) }), ''],
      ['an answer inside another field', () => ({ find: () => ({ notes: { answer: 'Secret' } }) }), ''],
      ["a tool's result", () => ({ run: () => ({ messages: [new ToolMessage('Rows', 'c1')] }) }), ''],
      [
        'a removed message',
        () => ({ write: canned(DRAFT, 'a'), guard: () => ({ messages: [new RemoveMessage({ id: 'a' })] }) }),
        '',
      ],
      ['a replaced message', () => ({ write: canned(DRAFT, 'a'), guard: canned(REDACTED, 'a') }), REDACTED],
      ['an earlier message of the run', () => ({ write: replyWith(saying(DRAFT)), guard: canned('Sorry.') }), 'Sorry.'],
      [
        'trimmed history',
        () => ({
          note: canned(DRAFT, 'a'),
          respond: canned('Yes', 'b'),
          trim: () => ({ messages: [new RemoveMessage({ id: 'a' })] }),
        }),
        'Yes',
      ],
      [
        "a classifier's structured response",
        () => ({
          classify: async () => ({
            structuredResponse: JSON.parse((await saying('{"risk":"high"}').invoke('Hi')).text),
          }),
          respond: replyWith(saying('Yes')),
        }),
        'Yes',
      ],
      [
        'a subgraph',
        () => ({ inner: line({ write: into('answer', saying(DRAFT)) }), mask: () => ({ answer: REDACTED }) }),
        REDACTED,
      ],
    ])('%s stays on the server', async (_name, nodes, reply) => {
      expect(await textOf(nodes())).toBe(reply);
      expect(await page.text(streamOf(graphOf(WORKING, nodes()), { subgraphs: true }))).toBe(reply);
    });

    test.runIf(isPatched)('a state that looks like a chat event is a state', async () => {
      expect(await textOf({ write: () => ({ type: 'text', text: DRAFT }), mask: () => ({ answer: 'Yes' }) })).toBe(
        'Yes',
      );
    });

    test('a state with nothing but an answer is no piece of one', async () => {
      const nodes = { write: () => ({ answer: DRAFT }), mask: () => ({ answer: REDACTED }) };
      const graph = graphOf(WORKING, nodes, { output: Annotation.Root(fieldsNamed('answer')) });

      expect(await page.text(streamOf(graph, { outputKeys: ['answer'] }))).toBe(REDACTED);
    });

    test('a reducer that empties the messages leaves nothing to send', async () => {
      const fields = { messages: Annotation({ reducer: (_old, next) => next }) };

      expect(
        await page.text(streamOf(graphOf(fields, { write: canned(DRAFT), guard: () => ({ messages: [] }) }))),
      ).toBe('');
    });

    // Updates alone do not show what a reducer makes of them.
    test.runIf(isSeen || streamMode === 'values')('a reducer that redacts has the last word', async () => {
      const graph = graphOf(
        { answer: Annotation({ reducer: (_old, next) => redact(next), default: () => '' }) },
        { write: into('answer', saying(DRAFT)) },
      );

      expect(await page.text(streamOf(graph))).toBe(REDACTED);
    });

    test.each([
      ['message', canned('Old')],
      ['answer', () => ({ answer: 'Old' })],
      ['structured response', () => ({ structuredResponse: { old: true } })],
    ])("an earlier turn's %s is not sent again", async (_name, write) => {
      let turn = 0;
      const graph = graphOf(WORKING, { respond: () => (turn++ === 0 ? write() : { notes: 'Nothing to add' }) });
      graph.checkpointer = new MemorySaver();
      const start = streamOf(graph, { configurable: { thread_id: '1' } }, { draft: 'Hi' });

      expect([await page.text(start), await page.text(start)]).toEqual([expect.stringMatching(/old/i), '']);
    });

    test('a reply in the input is not sent back, and the same words in a new message are', async () => {
      const input = { messages: [{ role: 'assistant', content: 'No.' }] };

      expect(await page.text(streamOf(line({ idle: () => ({ route: 'x' }) }), {}, input))).toBe('');
      expect(await page.text(streamOf(line({ decline: canned('No.') }), {}, input))).toBe('No.');
    });

    test.each([
      ['an interrupt', () => interrupt('Send it?'), {}, { type: 'end', status: 'interrupted' }],
      ['a breakpoint', () => ({}), { interruptBefore: ['check'] }, { type: 'end', status: 'interrupted' }],
      ['a failure', () => Promise.reject(new Error(DRAFT)), {}, { type: 'error', code: 'failed' }],
    ])('after %s no draft is sent', async (_name, check, options, last) => {
      const graph = line(
        { write: into('answer', saying(DRAFT)), check },
        { checkpointer: new MemorySaver(), ...options },
      );

      expect((await page.events(streamOf(graph, { configurable: { thread_id: '1' } }))).slice(1)).toEqual([last]);
    });

    test.runIf(isPatched)('an answer that waited for approval is sent by the run that resumes', async () => {
      const nodes = { write: into('answer', saying('Yes')), check: () => ({ route: interrupt('Send it?') }) };
      const graph = line(nodes, { checkpointer: new MemorySaver() });
      const thread = { configurable: { thread_id: '1' } };

      expect(await page.text(streamOf(graph, thread))).toBe('');
      expect(await page.text(streamOf(graph, thread, new Command({ resume: 'ok' })))).toBe('Yes');
    });

    test.runIf(isPatched)("so is a message that waited, and never an earlier turn's answer", async () => {
      const check = () => ({ route: interrupt('Send it?') });
      const graph = line({ write: replyWith(quietly('Approved')), check }, { checkpointer: new MemorySaver() });
      const thread = { configurable: { thread_id: '1' } };
      const resume = () => page.text(streamOf(graph, thread, new Command({ resume: 'ok' })));

      expect(await page.text(streamOf(graph, thread))).toBe('');
      expect(await resume()).toBe('Approved');

      let turn = 0;
      const ask = () => (turn++ === 0 ? { answer: 'Old' } : check());
      const other = line({ ask }, { checkpointer: new MemorySaver() });
      await other.invoke(QUESTION, thread);
      await other.invoke(QUESTION, thread);
      expect(await page.text(streamOf(other, thread, new Command({ resume: 'ok' })))).toBe('');
    });

    test.runIf(isPatched)('a draft that is streamed inside its node is still `nostream`', async () => {
      const write = async () => ({ route: (await drain(quietly(DRAFT).stream('Draft it'))).length });

      expect(await page.text(streamOf(line({ write, reply: canned(REDACTED) })))).toBe(REDACTED);
    });

    test("only a returnDirect tool's result is a reply, and only the patches can tell", async () => {
      const model = provider.model('caller', [CALLS_LOOKUP]);
      const agent = createAgent({ model, tools: [lookup(() => 'Found', { returnDirect: true })] });

      expect(await page.text(streamOf(agent))).toBe(isPatched ? 'Found' : '');
    });

    test("an agent's structured response is sent, and not its closing note", async () => {
      const responseFormat = toolStrategy(z.object({ ok: z.boolean() }));
      const model = provider.model('caller', [{ tool: { name: responseFormat[0].name, args: '{"ok":true}' } }]);

      expect(await page.text(streamOf(createAgent({ model, tools: [], responseFormat })))).toBe('{"ok":true}');
    });

    describe("through the application's own generator", () => {
      const nodes = () => ({
        write: into('answer', saying(DRAFT)),
        check: () => ({ answer: 'Call Bob on 555-0199', route: 'checked' }),
      });
      const through = (change) =>
        page.text(async function* (config) {
          for await (const chunk of await streamOf(line(nodes()))(config)) yield* change(chunk, JSON.stringify(chunk));
        });

      test('a reply that is passed on is sent', async () => {
        expect(await through((chunk) => [chunk])).toBe('Call Bob on 555-0199');
      });

      test('a reply that is rewritten is sent as rewritten', async () => {
        expect(await through((_chunk, json) => [JSON.parse(redact(json))])).toBe('Call Bob on [phone]');
      });

      test('a reply that is withheld is not sent', async () => {
        expect(await through(() => [{ status: 'working' }])).toBe('');
      });

      test('a reply that is replaced at the last step is not sent', async () => {
        const refusal = streamMode === 'values' ? { answer: 'Sorry.', route: 'x' } : { check: { answer: 'Sorry.' } };

        expect(await through((chunk, json) => (json.includes('checked') ? [chunk, refusal] : [chunk]))).toBe('Sorry.');
      });

      test.runIf(isSeen)('a draft does not stand in for a final state that is withheld', async () => {
        expect(await through((chunk, json) => (json.includes('checked') ? [] : [chunk]))).toBe('');
      });

      test('a chain that ends in a graph gives its reply', async () => {
        const chain = RunnableLambda.from(() => QUESTION).pipe(line(nodes()).withConfig({ streamMode }));

        expect(await page.text((config) => chain.stream('Hi', config))).toBe('Call Bob on 555-0199');
      });
    });
  });

  test('the result of an invoked graph is a final state', async () => {
    const graph = line({ write: into('draft', saying(DRAFT)), respond: replyWith(saying('Yes')) });

    expect(
      await page.text(async function* (config) {
        yield await graph.invoke(QUESTION, config);
      }),
    ).toBe('Yes');
  });

  test.each([[['messages']], [['messages', 'updates']]])(
    'tokens of %j that the application makes into pieces of answer are all sent',
    async (streamMode) => {
      async function* start(config) {
        const chunks = await drain(
          line({ respond: replyWith(saying('Yes it is')) }).stream(QUESTION, { ...config, streamMode }),
        );
        for (const [mode, payload] of chunks) if (mode === 'messages') yield { answer: payload[0].text };
      }

      expect(await page.text(start)).toBe('Yes it is');
    },
  );

  test('where the final reply adds to what was streamed, only the rest is sent', async () => {
    const graph = line({
      write: into('draft', saying('Yes it is')),
      cite: ({ draft }) => ({ answer: `${draft} [1]` }),
    });

    expect(await page.text((config) => graph.stream(QUESTION, { ...config, streamMode: ['messages', 'values'] }))).toBe(
      'Yes it is [1]',
    );
  });

  test('a short final reply is sent although earlier text happens to hold it', async () => {
    const graph = line({ note: into('draft', saying('Counting in 12 stores. ')), count: () => ({ answer: '2' }) });

    expect(await page.text((config) => graph.stream(QUESTION, { ...config, streamMode: ['messages', 'values'] }))).toBe(
      'Counting in 12 stores. 2',
    );
  });

  test('a refusal from a node that answerFrom does not name is still the final reply', async () => {
    const start = (config) =>
      line({ guard: canned('Sorry.') }).stream(QUESTION, { ...config, streamMode: ['messages', 'updates'] });

    expect(await page.text(start, { answerFrom: { node: 'respond' } })).toBe('Sorry.');
  });
});
