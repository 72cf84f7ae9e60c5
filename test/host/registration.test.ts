import { CallbackManager } from '@langchain/core/callbacks/manager';
import { awaitAllCallbacks } from '@langchain/core/callbacks/promises';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { LangChainTracer } from '@langchain/core/tracers/tracer_langchain';
import { context } from '@opentelemetry/api';
import { suppressTracing } from '@opentelemetry/core';
import { FirstTextHandler, FirstTextInstrumentation, traceStream } from 'first-text';
import { expect, test } from 'vitest';
import { OWN_MODULES } from '../../src/observe/langchain/modules.ts';
import { patchLangChain } from '../../src/observe/langchain/patches.ts';
import { Patcher } from '../../src/observe/patcher.ts';
import { line, QUESTION, replyWith } from '../support/graphs.ts';
import { BLANKS_THEN_TEXT, drain, statsOf, useProvider } from '../support/provider.ts';
import { ours, useTracing } from '../support/tracing.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const model = (fields?) => provider.adapter('openai', 'm', [BLANKS_THEN_TEXT], fields);
const graph = () => line({ respond: replyWith(model()) });
const messages = (config = {}) => graph().stream(QUESTION, { streamMode: 'messages', ...config });
const expectOneCleanRequest = () => {
  expect(tracing.request()).toMatchObject({ answer_ms: 120, 'usage.input': 12, 'wait.blank_ms': 100 });
  expect(tracing.spans.map(({ name }) => name)).toEqual([
    'chat m',
    'respond',
    'wait for first text',
    'request LangGraph',
  ]);
};

/** Every own property of everything that we patch. */
function snapshot() {
  const exported = Object.values(OWN_MODULES)
    .flatMap((module) => Object.values(module))
    .filter((value) => Object(value) === value);
  const targets = exported.flatMap((value) => [value, value.prototype ?? Object.getPrototypeOf(value) ?? {}]);
  return targets.flatMap((target) =>
    Object.values(Object.getOwnPropertyDescriptors(target)).map(({ value, get }) => value ?? get),
  );
}

test('disable() restores LangChain', () => {
  tracing.instrumentation.disable();
  const before = snapshot();
  tracing.instrumentation.enable();
  expect(snapshot()).not.toEqual(before);
  tracing.instrumentation.disable();

  expect(snapshot()).toEqual(before);
});

test('streams in flight at disable() arrive whole and end, with no figure that could be wrong', async () => {
  const [reading, unread] = await Promise.all([model().stream('Hi'), model().stream('Hi')]);
  const reads = [drain(reading), drain(messages())];
  await sleep(5);
  tracing.instrumentation.disable();
  const [direct, fromGraph, late] = await Promise.all([...reads, drain(unread)]);

  for (const chunks of [direct, late, fromGraph.map(([chunk]) => chunk)])
    expect(chunks.map(({ text }) => text).join('')).toBe(' Hello there');
  const figures = tracing
    .requests()
    .map(ours)
    .map((request) => [request.status, request.answer_ms, request['wait.blank_ms']]);
  expect(figures).toHaveLength(3);
  expect(figures).toEqual(
    expect.arrayContaining([
      ['completed', 120, 100],
      ['completed', undefined, undefined],
      ['completed', undefined, undefined],
    ]),
  );
});

test('a second registration counts nothing twice, and its end leaves the first at work', async () => {
  const second = new FirstTextInstrumentation();
  second.manuallyInstrument(...Object.values(OWN_MODULES));
  await drain(messages());
  expectOneCleanRequest();

  second.disable();
  tracing.spans.length = 0;
  await drain(messages());
  expectOneCleanRequest();
});

test("with the handler passed as well, and LangSmith's tracer, everything is counted once", async () => {
  const runs = [];
  const client = { createRun: async (run) => runs.push(run.name), updateRun: async () => {} };
  const handler = new FirstTextHandler({ isUseful: (text) => text.includes('there') });
  await drain(messages({ callbacks: [handler, new LangChainTracer({ client }), new FirstTextHandler()] }));
  await awaitAllCallbacks();

  expectOneCleanRequest();
  expect(tracing.request().useful_ms).toBe(150);
  expect(runs).toEqual(expect.arrayContaining(['LangGraph', 'respond', 'ChatOpenAI']));
});

test.each(['before', 'after'])("another tool's patch, made %s ours, works beside it and outlives it", async (order) => {
  const events = [];
  const theirs = {
    name: 'theirs',
    awaitHandlers: true,
    handleChatModelStart: (llm) => events.push(llm.type),
    handleLLMEnd: () => events.push('end'),
  };
  if (order === 'before') tracing.instrumentation.disable();
  const original = CallbackManager._configureSync;
  CallbackManager._configureSync = function (...args) {
    const manager = original.apply(this, args) ?? new CallbackManager();
    if (!manager.handlers.includes(theirs)) manager.addHandler(theirs);
    return manager;
  };
  try {
    tracing.instrumentation.enable();
    await drain(messages());
    expectOneCleanRequest();
    tracing.instrumentation.disable();
    await drain(model().stream('Hi'));
  } finally {
    CallbackManager._configureSync = original;
  }

  expect(events).toEqual(['constructor', 'end', 'constructor', 'end']);
  expect(tracing.spans).toHaveLength(4);
});

test("a model's own handler sees no parent that it was never told of", async () => {
  const parents = [];
  const callbacks = [
    { awaitHandlers: true, handleChatModelStart: (_llm, _messages, _id, parentId) => parents.push(parentId) },
  ];
  await model({ callbacks }).pipe(new StringOutputParser()).invoke('Hi');

  expect(parents).toEqual([undefined]);
  expect(tracing.tree()).toContain('request RunnableSequence > chat m');
});

test('a model serialises in full, before and after it is traced', async () => {
  const traced = model();
  const before = JSON.stringify(traced);
  await traced.invoke('Hi');

  expect(JSON.parse(before).type).toBe('constructor');
  expect(JSON.stringify(traced)).toBe(before);
});

test('suppressed tracing makes no span, and stats still work', async () => {
  const stats = await context.with(suppressTracing(context.active()), async () => {
    await drain(messages());
    return statsOf(traceStream('chat', messages));
  });

  expect(tracing.spans).toEqual([]);
  expect(stats).toMatchObject({ firstAnswerTextMs: 120, traceId: null });
});

test('on a LangChain whose internals have moved, we say what is missing and keep the rest', async () => {
  tracing.instrumentation.disable();
  const patcher = new Patcher();
  const { 'utils/async_caller': _retries, 'utils/stream': _streams, ...rest } = OWN_MODULES;
  patchLangChain(Object.values(rest), patcher);
  const stats = await statsOf(traceStream('chat', messages));
  patcher.restore();

  expect(stats).toMatchObject({
    firstAnswerTextMs: 120,
    time: { io: 150 },
    calls: [{ attempts: 1, inputTokens: 12 }],
  });
  expect(tracing.takeWarnings()).toEqual([
    expect.stringContaining('IterableReadableStream.getReader'),
    expect.stringContaining('AsyncCaller.call'),
  ]);
});
