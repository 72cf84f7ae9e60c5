import { AIMessage } from '@langchain/core/messages';
import { Command, END, interrupt, MemorySaver, START, StateGraph } from '@langchain/langgraph';
import { traceRequest, traceStream } from 'first-text';
import { createAgent, providerStrategy, toolStrategy } from 'langchain';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { CALLS_LOOKUP, into, line, lookup, QUESTION, replyWith, State } from '../support/graphs.ts';
import { drain, says, statsOf, useProvider } from '../support/provider.ts';
import { group, ours, useTracing } from '../support/tracing.ts';
import { after, sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const outcome = () => {
  const request = tracing.request();
  return {
    status: request.status,
    at: request.answer_ms,
    by: request['answer.selected_by'],
    model: request['answer.model'],
  };
};
const completed = (at, model, by = 'output') => ({ status: 'completed', at, by, model });
const NO_ANSWER = { status: 'completed_without_answer_text' };

const router = () => provider.model('router', says('refuse', 30));
// A preamble at 10 ms, a tool call at 20, the tool until 120, the answer at 170 and its end at 200.
const PREAMBLE = [after(10), { text: 'Let me check.' }, after(10), CALLS_LOOKUP];
const agent = (fields = {}, toolFields = {}) =>
  createAgent({
    model: provider.model('agent', PREAMBLE, says('Yes it is', 50, 30)),
    tools: [lookup(() => sleep(100, 'Waterproof to 20,000 mm'), toolFields)],
    ...fields,
  });

const RUNS = {
  messages: (graph, config) => drain(graph.stream(QUESTION, { streamMode: 'messages', ...config })),
  v2: (graph, config) => drain(graph.streamEvents(QUESTION, { version: 'v2', ...config })),
  v3: (graph, config) => drain(graph.streamEvents(QUESTION, { version: 'v3', ...config })),
  updates: (graph, config) => drain(graph.stream(QUESTION, { streamMode: 'updates', ...config })),
  values: (graph, config) => drain(graph.stream(QUESTION, { streamMode: 'values', ...config })),
  invoke: (graph, config) => graph.invoke(QUESTION, config),
};

describe.each(Object.keys(RUNS))('by %s', (mode) => {
  const run = RUNS[mode];
  const streamsTokens = ['messages', 'v2', 'v3'].includes(mode);

  test("an agent's answer comes after its preamble and its tool", async () => {
    await run(agent());

    expect(outcome()).toEqual(completed(streamsTokens ? 170 : 200, 'agent'));
    expect(group(tracing.request(), 'wait')).toEqual({
      other_models: 20,
      tool: 100,
      provider: streamsTokens ? 50 : 80,
    });
    if (streamsTokens) expect(tracing.request()).toMatchObject({ visible_ms: 10, tool_call_ms: 20 });
    expect(tracing.tree()).toContain('request LangGraph > tools > execute_tool lookup');
  });

  test('a returnDirect tool is the answer', async () => {
    await run(agent({}, { returnDirect: true }));

    expect(outcome()).toEqual(completed(120, undefined));
    expect(group(tracing.request(), 'wait')).toEqual({ other_models: 20, tool: 100 });
  });

  test.each([
    [
      'a tool call',
      toolStrategy,
      (request) => [after(40), { tool: { name: request.body.tools[0].function.name, args: ['{"ok"', ':true}'] } }],
    ],
    ["the provider's format", providerStrategy, [after(10), { text: '{"ok"' }, after(30), { text: ':true}' }]],
  ])("an agent's structured response by %s is the answer", async (_name, strategy, reply) => {
    await run(
      createAgent({ model: provider.model('agent', reply), responseFormat: strategy(z.object({ ok: z.boolean() })) }),
    );

    expect(outcome()).toEqual(completed(40, 'agent'));
  });

  test.each([
    ['a message', () => new AIMessage('I must refuse that.')],
    ['a dictionary', () => ({ role: 'assistant', content: 'I must refuse that.' })],
  ])('a canned reply, as %s, is marked at its hand-over', async (name, reply) => {
    await run(line({ pick: into('route', router()), decline: () => sleep(25, { messages: [reply()] }) }));

    // Messages mode passes on message objects only.
    if (mode === 'messages' && name === 'a dictionary') expect(outcome()).toMatchObject(NO_ANSWER);
    else {
      expect(outcome()).toEqual(completed(55, undefined));
      expect(tracing.request()).toMatchObject({
        'answer.node': 'decline',
        'wait.other_models_ms': 30,
        'wait.app_ms': 25,
      });
    }
  });

  test('a state with no messages has its answer in a field', async () => {
    const title = into('title', provider.model('titler', says('A much longer title than the answer', 20)));
    await run(
      line({
        pick: into('route', router()),
        respond: into('answer', provider.model('answer', says('Yes it is', 50, 30))),
        name: title,
      }),
    );

    expect(outcome()).toEqual(completed(streamsTokens ? 80 : mode === 'invoke' ? 130 : 110, 'answer'));
  });

  test('fields that say nothing of which is the answer leave a guess', async () => {
    await run(
      line({
        pick: into('route', router()),
        respond: into('draft', provider.model('answer', says('Yes it is waterproof', 50))),
      }),
    );

    expect(outcome()).toEqual(completed(80, 'answer', 'guess'));
  });

  test("a node that adds to the model's text, or rewrites it, leaves it the answer", async () => {
    const model = provider.model('answer', says('Yes, the jacket is waterproof', 50, 30));
    const edit = (change) =>
      line({
        respond: async ({ messages }) => ({ messages: [new AIMessage(change((await model.invoke(messages)).text))] }),
      });
    await run(edit((text) => `${text}\n\nSources: the manual, the catalogue and three reviews.`));
    await run(edit((text) => `<p>${text.toUpperCase().replace('JACKET', '<b>jacket</b>')}</p>`));

    const at = streamsTokens ? 50 : 80;
    expect(tracing.requests().map(ours)).toMatchObject([
      { answer_ms: at, 'answer.model': 'answer', 'answer.selected_by': 'output' },
      { answer_ms: at, 'answer.model': 'answer', 'answer.selected_by': 'last_call' },
    ]);
  });

  test.each([
    ['is blank', [after(50), { text: ' ' }]],
    ['only calls a tool', PREAMBLE],
  ])("where the final message %s, the router's text is no answer", async (_name, reply) => {
    await run(line({ pick: into('route', router()), respond: replyWith(provider.model('answer', reply)) }));

    expect(outcome()).toMatchObject({ ...NO_ANSWER, at: undefined });
  });

  test('parallel branches that both write a final message leave a guess', async () => {
    const graph = new StateGraph(State)
      .addNode('a', replyWith(provider.model('a', says('First', 30))))
      .addNode('b', replyWith(provider.model('b', says('Second', 60))))
      .addEdge(START, 'a')
      .addEdge(START, 'b');
    await run(graph.compile());

    expect(outcome()).toMatchObject({ status: 'completed', by: 'guess' });
  });

  test("a supervisor's own reply is the answer, and a sub-agent is the tool's time", async () => {
    const worker = createAgent({ name: 'worker', model: provider.model('worker', says('It is waterproof', 70)) });
    const delegate = lookup(async () => (await worker.invoke(QUESTION)).messages.at(-1).text);
    await run(
      createAgent({
        name: 'supervisor',
        model: provider.model('boss', [after(20), CALLS_LOOKUP], says('It is waterproof', 50)),
        tools: [delegate],
      }),
    );

    expect(outcome()).toEqual(completed(140, 'boss'));
    expect(group(tracing.request(), 'wait')).toEqual({ other_models: 20, tool: 70, provider: 50 });
    expect(tracing.tree()).toContain('request supervisor > tools > execute_tool lookup > model_request > chat worker');
    expect(ours(tracing.one('chat worker'))['gen_ai.agent.name']).toBe('worker');
  });

  test('an interrupt is no error, and the resume is a new request in the same conversation', async () => {
    const nodes = {
      pick: into('route', router().withConfig({ tags: ['nostream'] })),
      approve: () => ({ draft: interrupt('May I?') }),
    };
    const graph = line(
      { ...nodes, respond: replyWith(provider.model('answer', says('Done', 50))) },
      { checkpointer: new MemorySaver() },
    );
    const config = { configurable: { thread_id: 't1' } };
    await run(graph, config);
    await graph.invoke(new Command({ resume: 'yes' }), config);

    const [first, second] = tracing.requests().map(ours);
    expect(first).toMatchObject({ status: 'interrupted', 'gen_ai.conversation.id': 't1' });
    expect(first['answer.selected_by']).toBe(mode === 'messages' ? undefined : 'guess');
    expect(second).toMatchObject({ status: 'completed', answer_ms: 50, 'gen_ai.conversation.id': 't1' });
    expect(second.request_id).not.toBe(first.request_id);
    expect(tracing.spans.filter(({ status }) => status.code !== 0)).toEqual([]);
  });
});

test('a tool that the provider runs itself does not make the answer a preamble', async () => {
  const frame = (type, fields) => ({ raw: `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n` });
  const reply = [
    ...[after(10), { text: 'Searching gave' }],
    frame('content_block_start', {
      index: 5,
      content_block: { type: 'server_tool_use', id: 's1', name: 'web_search', input: {} },
    }),
    frame('content_block_delta', { index: 5, delta: { type: 'input_json_delta', partial_json: '{"query":"jacket"}' } }),
  ];
  await RUNS.messages(line({ respond: replyWith(provider.adapter('anthropic', 'answer', [reply])) }));

  expect(outcome()).toEqual(completed(10, 'answer'));
});

test('a hand-off to the parent graph is no error', async () => {
  const child = line({ leave: () => new Command({ graph: Command.PARENT, goto: 'respond' }) });
  const graph = new StateGraph(State)
    .addNode('triage', child, { ends: ['respond'] })
    .addNode('respond', replyWith(provider.model('answer', says('Yes', 50))))
    .addEdge(START, 'triage')
    .addEdge('respond', END);
  await graph.compile().invoke(QUESTION);

  expect(outcome()).toEqual(completed(50, 'answer'));
  expect(tracing.spans.filter((span) => ours(span).status).map(({ name }) => name)).toEqual([
    'chat answer',
    'request LangGraph',
  ]);
});

test('a graph that is cut short leaves a guess', async () => {
  const graph = line({
    pick: into('route', router()),
    respond: replyWith(provider.model('answer', says('Yes it is', 50, 30))),
    name: into('title', router()),
  });
  await drain(graph.stream(QUESTION, { streamMode: 'messages' }), ([message]) => message.text === ' it' && 'break');
  expect(outcome()).toEqual({ status: 'abandoned', at: 80, by: 'guess', model: 'answer' });
});

test("where the answer call fails before its text, the router's streamed text is not taken for it", async () => {
  const graph = line({ pick: into('route', router()), respond: replyWith(provider.model('answer', { status: 400 })) });
  await expect(RUNS.messages(graph)).rejects.toThrow();

  expect(tracing.request()).toMatchObject({ status: 'error', visible_ms: 30 });
  expect(outcome().at).toBeUndefined();
});

test("an answer that equals the earlier turn's is this turn's, when it comes", async () => {
  const graph = line(
    { respond: into('answer', provider.model('answer', says('Yes it is', 50))) },
    { checkpointer: new MemorySaver() },
  );
  for (let turn = 0; turn < 2; turn++) await RUNS.values(graph, { configurable: { thread_id: 't1' } });

  expect(tracing.requests().map((span) => ours(span).answer_ms)).toEqual([50, 50]);
});

describe('answerFrom', () => {
  const graph = () =>
    line({
      helper: async (state) => ({
        messages: (await agent({ name: 'assistant' }).invoke(state, { tags: ['final'], runName: 'helping' })).messages,
      }),
      follow_up: replyWith(provider.model('titler', says('Anything else?', 40))),
    });
  const chat = (answerFrom) =>
    statsOf(
      traceStream('chat', () => graph().stream(QUESTION, { streamMode: 'messages', subgraphs: true }), { answerFrom }),
    );

  test.each([
    ['a node that wraps an agent', { node: 'helper' }],
    ['an agent', { agent: 'assistant' }],
    ['a tag', { tag: 'final' }],
    ['a run', { runName: 'helping' }],
    ['a predicate', ({ model, node }) => model === 'agent' && node === 'model_request'],
  ])('names %s, whose last call is the answer', async (_name, answerFrom) => {
    expect(await chat(answerFrom)).toMatchObject({
      firstAnswerTextMs: 170,
      firstVisibleTextMs: 10,
      selectedBy: 'selector',
    });
  });

  test('can be set for the process', async () => {
    tracing.instrumentation.setConfig({ answerFrom: { node: 'helper' } });

    expect(await chat(undefined)).toMatchObject({ firstAnswerTextMs: 170, selectedBy: 'selector' });
  });

  test('that matches nothing gives no answer, and names the nodes that ran', async () => {
    expect(await chat({ node: 'respond' })).toMatchObject({ ...NO_ANSWER, firstAnswerTextMs: null });
    expect(tracing.takeWarnings()).toEqual([expect.stringMatching(/model_request, tools, helper, follow_up/)]);
  });
});

test('a reply that waited for approval is the answer of the run that resumes', async () => {
  const approve = () => ({ route: interrupt('Send it?') });
  const nodes = { write: replyWith(provider.model('m', says('Yes, it is.', 50))), approve, send: () => sleep(30, {}) };
  const graph = line(nodes, { checkpointer: new MemorySaver() });
  const thread = { configurable: { thread_id: '1' } };
  await graph.invoke(QUESTION, thread);
  tracing.spans.length = 0;
  await traceRequest('resume', () => graph.invoke(new Command({ resume: 'ok' }), thread));

  expect(outcome()).toEqual(completed(30, undefined));
});
