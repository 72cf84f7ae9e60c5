import { AIMessage } from '@langchain/core/messages';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { RunnablePassthrough } from '@langchain/core/runnables';
import { RemoteGraph } from '@langchain/langgraph/remote';
import { traceStream } from 'first-text';
import { toChatEvents } from 'first-text/events';
import { createAgent, toolStrategy } from 'langchain';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { into, line, QUESTION, replyWith } from '../support/graphs.ts';
import { drain, says, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';
import { after, useVirtualTime } from '../support/virtual-time.ts';
import { pageUnder, SET_UPS, textsIn } from './page.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const secret = (tags = []) => provider.model('router', says('Likely fraud, escalate', 10, 10)).withConfig({ tags });
const answer = () => provider.model('m', says('Yes it is', 10, 10)).withConfig({ tags: ['final'] });
const strings = (model) => model.pipe(new StringOutputParser());
const LIVE = {
  messages: (graph, config) => graph.stream(QUESTION, { ...config, streamMode: 'messages' }),
  SSE: (graph, config) => graph.stream(QUESTION, { ...config, streamMode: 'messages', encoding: 'text/event-stream' }),
  v2: (graph, config) => graph.streamEvents(QUESTION, { ...config, version: 'v2' }),
  v3: (graph, config) => graph.streamEvents(QUESTION, { ...config, version: 'v3' }),
};
const LOOK_ALIKES = ['id: 42\n', ':::note\n', 'retry: 3 times\n', 'event: launch party\n', ': a colon\n'];
const FRAMES = ['data: {"a":1}\n\n', 'event: launch\n', ': note\n\n'];

describe.each(SET_UPS)('with %s', (setUp) => {
  const page = pageUnder(tracing, setUp);
  const isSeen = setUp !== 'no instrumentation';

  describe.each(Object.keys(LIVE))('%s', (way) => {
    const textsOf = async (tags, options?) => {
      const graph = line({ pick: into('route', secret(tags)), respond: replyWith(answer()) });
      return textsIn(await page.events((config) => LIVE[way](graph, config), options));
    };

    test('tokens are sent as they come, but not those of a nostream call', async () => {
      expect(await textsOf(['nostream'])).toEqual(['Yes', ' it', ' is']);
    });

    test.each([{ node: 'respond' }, { tag: 'final' }, ({ model }) => model === 'm'])(
      'answerFrom %o keeps other calls off the page',
      async (answerFrom) => {
        expect((await textsOf([], { answerFrom })).join('')).toBe('Yes it is');
      },
    );

    test.runIf(isSeen)('a nostream message that a node returns is sent only if it is the final reply', async () => {
      const textOf = (nodes) => page.text((config) => LIVE[way](line(nodes), config));

      expect(await textOf({ write: replyWith(secret(['nostream'])), respond: replyWith(answer()) })).toBe('Yes it is');
      expect(await textOf({ write: replyWith(secret(['nostream'])) })).toBe('Likely fraud, escalate');
    });

    describe.runIf(isSeen)("a node's copy of a call's text", () => {
      const textOf = (nodes, options?) => page.text((config) => LIVE[way](line(nodes), config), options);
      const copying = (model) => async () => ({ messages: [new AIMessage((await model.invoke('Hi')).text)] });

      test('is not sent a second time', async () => {
        expect(await textOf({ respond: copying(answer()) })).toBe('Yes it is');
      });

      test('is sent, if the call is nostream, only as the final reply', async () => {
        expect(await textOf({ write: copying(secret(['nostream'])), respond: replyWith(answer()) })).toBe('Yes it is');
        expect(await textOf({ write: copying(secret(['nostream'])) })).toBe('Likely fraud, escalate');
      });

      // v2 events do not carry a node's own messages.
      test.runIf(way !== 'v2')('is sent by the node that answerFrom names', async () => {
        const nodes = { write: into('draft', answer()), pass: ({ draft }) => ({ messages: [new AIMessage(draft)] }) };

        expect(await textOf(nodes, { answerFrom: { node: 'pass' } })).toBe('Yes it is');
      });
    });

    test.runIf(setUp === SET_UPS[0])(
      'a nostream draft that is redacted under its own id arrives redacted',
      async () => {
        const mask = ({ messages }) => ({
          messages: [new AIMessage({ id: messages.at(-1).id, content: 'Please wait' })],
        });
        const graph = line({ write: replyWith(secret(['nostream'])), mask });

        expect(await page.text((config) => LIVE[way](graph, config))).toBe('Please wait');
      },
    );

    test.runIf(setUp === SET_UPS[0])("an agent's structured response is sent, and not its closing note", async () => {
      const responseFormat = toolStrategy(z.object({ ok: z.boolean() }));
      const model = provider.model('caller', [{ tool: { name: responseFormat[0].name, args: '{"ok":true}' } }]);
      const agent = createAgent({ model, tools: [], responseFormat });

      expect(await page.text((config) => LIVE[way](agent, config))).toBe('{"ok":true}');
    });

    test("a structured router's arguments are not sent", async () => {
      const router = provider
        .model('router', [{ tool: { name: 'extract', args: ['{"risk":', '"high"}'] } }])
        .withStructuredOutput(z.object({ risk: z.string() }), { method: 'functionCalling' });
      const graph = line({ pick: async () => ({ route: await router.invoke('Hi') }), respond: replyWith(answer()) });

      expect(await page.text((config) => LIVE[way](graph, config))).toBe('Yes it is');
    });
  });

  test.runIf(isSeen).each([
    ['strings', strings],
    ['message chunks', (model) => model],
  ])('bare %s of a call that is nostream or ruled out are not sent', async (_name, wrap) => {
    const both = (tags) =>
      async function* (config) {
        yield* await wrap(secret()).stream('Hi', { ...config, tags });
        yield* await wrap(answer()).stream('Hi', { ...config, tags: ['final'] });
      };

    expect(await page.text(both(['nostream']))).toBe('Yes it is');
    expect(await page.text(both([]), { answerFrom: { tag: 'final' } })).toBe('Yes it is');
  });

  test.each([
    ['text', ({ text }) => text],
    ['message', (message) => message],
  ])("a nostream call's whole %s is sent where the application yields it", async (_name, pick) => {
    async function* checked(config) {
      yield pick(await secret(['nostream']).invoke('Hi', config));
    }

    expect(await page.text(checked)).toBe('Likely fraud, escalate');
  });

  test("of a chain's objects only the pieces of answer are sent, live", async () => {
    const chain = RunnablePassthrough.assign({ context: () => [{ content: 'Secret' }], result: () => 'Rows' }).assign({
      answer: RunnablePassthrough.assign({})
        .pipe(() => 'Hi')
        .pipe(strings(answer())),
    });

    expect(textsIn(await page.events((config) => chain.stream({ question: 'Is it?' }, config)))).toEqual([
      'Yes',
      ' it',
      ' is',
    ]);
  });

  // ChatOpenAI does not tell a handler that a tool call is structured output.
  const methods = setUp === SET_UPS[0] ? ['functionCalling', 'jsonSchema'] : ['jsonSchema'];
  describe.runIf(isSeen).each(methods)('structured output by %s', (method) => {
    const args = ['{"query":', '"SELECT 1"}'];
    const reply = method === 'jsonSchema' ? args.map((text) => ({ text })) : [{ tool: { name: 'extract', args } }];
    const structured = (options = {}) =>
      provider.model('m', reply).withStructuredOutput(z.object({ query: z.string() }), { method, ...options });

    test.each([false, true])('is sent once, with includeRaw %s', async (includeRaw) => {
      expect(await page.text((config) => structured({ includeRaw }).stream('Hi', config))).toBe(args.join(''));
      expect(
        await page.text((config) => structured({ includeRaw }).streamEvents('Hi', { ...config, version: 'v2' })),
      ).toBe(args.join(''));
    });

    test('is not sent with what a later step added to it', async () => {
      const chain = structured().pipe((result) => ({ ...result, rows: 'Salaries' }));

      expect(await page.text((config) => chain.stream('Hi', config))).toBe('');
    });

    test('is not sent where it is a step towards the answer', async () => {
      const chain = structured().pipe(RunnablePassthrough.assign({ answer: () => 'Ten.' }));

      expect(await page.text((config) => chain.stream('Hi', config))).toBe('Ten.');
    });
  });

  test.each([['custom'], [['custom', 'updates']]])(
    'in mode %j strings are sent, and other objects are not',
    async (streamMode) => {
      const work = (_state, { writer }) => {
        for (const chunk of ['Yes', { status: 'Secret' }, { content: 'Secret' }, ' it is']) writer(chunk);
        return { draft: 'Secret' };
      };

      expect(await page.text((config) => line({ work }).stream(QUESTION, { ...config, streamMode }))).toBe('Yes it is');
    },
  );

  test('getText overrides the rule, in what it sends and in what it leaves out', async () => {
    const graph = line({ pick: into('route', secret(['nostream'])), respond: replyWith(answer()) });
    const start = (config) => graph.stream(QUESTION, { ...config, streamMode: ['messages', 'updates'] });

    expect(await page.text(start, { getText: ([, update]) => update.pick?.route })).toBe('Likely fraud, escalate');
    expect(await page.text(start, { getText: () => undefined })).toBe('');
  });

  test.each([
    ['a reasoning field', [{ reasoning: 'Hmm.' }, { text: 'Yes' }]],
    ['think tags', ['<thi', 'nk>Hmm.', '</think>', 'Yes'].map((text) => ({ text }))],
  ])('reasoning in %s is sent only if asked for', async (_name, reply) => {
    const start = (config) => provider.model('m', reply).stream('Hi', config);
    const said = async (options) =>
      (await page.events(start, {}, options)).slice(1, -1).map(({ type, text }) => [type, text]);

    expect(await said({})).toEqual([['text', 'Yes']]);
    expect(await said({ reasoning: true })).toEqual([
      ['reasoning', 'Hmm.'],
      ['text', 'Yes'],
    ]);
    expect(
      await page.text((config) =>
        line({ respond: into('answer', provider.model('m', reply)) }).stream(QUESTION, config),
      ),
    ).toBe('Yes');
  });

  test.each(isSeen ? [...LOOK_ALIKES, ...FRAMES] : LOOK_ALIKES)('a first chunk of %j is text', async (first) => {
    const chain = strings(provider.model('m', [after(20), { text: first }, after(30), { text: 'name: Bob\n' }]));

    expect(await page.text((config) => chain.stream('Hi', config))).toBe(`${first}name: Bob\n`);
    expect(tracing.request()).toMatchObject({ status: 'completed', answer_ms: 20 });
  });
});

describe.each([SET_UPS[0], SET_UPS[2]])('a RemoteGraph, with %s', (setUp) => {
  const page = pageUnder(tracing, setUp);
  const ai = (content, id) => ({ type: 'ai', content, id });
  const token = (content, langgraph_node) => [
    'messages',
    [ai(content, langgraph_node), { langgraph_node, ls_model_type: 'chat' }],
  ];
  const textOf = (streamMode, events, options?) => {
    async function* stream() {
      for (const [event, data] of events) yield { event, data };
    }
    const graph = new RemoteGraph({ graphId: 'agent', client: { runs: { stream } } });
    return page.text(() => graph.stream(QUESTION, { streamMode }), options);
  };

  test('gives the reply in its last state or update', async () => {
    const states = [{ question: 'Hi' }, { question: 'Hi', answer: 'Draft' }, { question: 'Hi', answer: 'Final' }];
    const updates = [
      { write: { messages: [ai('Draft', 'a')] } },
      { mask: { messages: [ai('Final', 'a')] } },
      { log: null },
    ];

    expect(
      await textOf(
        'values',
        states.map((state) => ['values', state]),
      ),
    ).toBe('Final');
    expect(
      await textOf(
        'updates',
        updates.map((update) => ['updates', update]),
      ),
    ).toBe('Final');
  });

  test("gives no earlier turn's reply, and no draft at an interrupt", async () => {
    const old = { messages: [ai('Old', 'a')] };
    const interrupted = [
      ['updates', { write: { answer: 'Draft' } }],
      ['updates', { __interrupt__: [{ value: 'Send it?' }] }],
    ];

    expect(
      await textOf('values', [
        ['values', old],
        ['values', { ...old, route: 'x' }],
      ]),
    ).toBe('');
    expect(await textOf('updates', interrupted)).toBe('');
  });

  test.runIf(setUp === SET_UPS[0])('has states, even where they hold only an answer', async () => {
    expect(
      await textOf('values', [
        ['values', { answer: 'Draft' }],
        ['values', { answer: 'Final' }],
      ]),
    ).toBe('Final');
  });

  test('has its tokens filtered by answerFrom', async () => {
    const tokens = [token('fraud', 'pick'), token('Yes', 'respond'), token(' it is', 'respond')];

    expect(await textOf('messages', tokens, { answerFrom: { node: 'respond' } })).toBe('Yes it is');
  });
});

test.each([...LOOK_ALIKES, ...FRAMES])('a first chunk of %j has its mark with no wrapper, too', async (first) => {
  await drain(strings(provider.model('m', [after(20), { text: first }, after(30), { text: 'Bob' }])).stream('Hi'));

  expect(tracing.request()).toMatchObject({ status: 'completed', answer_ms: 20 });
});

test('only a stream that completes with nothing to send gives the diagnostic', async () => {
  const play = (node) => drain(toChatEvents(traceStream('chat', () => line({ node }).stream(QUESTION))));

  await play(() => ({ answer: 'Yes' }));
  await play(() => Promise.reject(new Error('Failed')));
  expect(tracing.takeWarnings()).toEqual([]);
  await play(() => ({ draft: 'Secret' }));
  expect(tracing.takeWarnings()).toEqual([expect.stringMatching(/nothing to send.*getText/)]);
});
