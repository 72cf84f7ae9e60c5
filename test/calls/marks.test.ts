import { LLM } from '@langchain/core/language_models/llms';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { GenerationChunk } from '@langchain/core/outputs';
import { traceStream } from 'first-text';
import { describe, expect, test } from 'vitest';
import { CALLS_LOOKUP } from '../support/graphs.ts';
import { BLANKS_THEN_TEXT, drain, PROTOCOLS, statsOf, useProvider } from '../support/provider.ts';
import { group, millisecondsOf, ours, useTracing } from '../support/tracing.ts';
import { after, sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

describe.each(PROTOCOLS)('through the %s adapter', (protocol) => {
  const model = (reply, fields?) => provider.adapter(protocol, 'm', [reply], { think: true, ...fields });

  test('blank chunks are no answer', async () => {
    await drain(model(BLANKS_THEN_TEXT).stream('Hi'));

    const request = tracing.request();
    expect(request).toMatchObject({
      status: 'completed',
      callback_ms: 20,
      callback_blank: true,
      chunk_ms: 20,
      answer_ms: 120,
      'answer.selected_by': 'output',
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'm',
      'gen_ai.response.time_to_first_chunk': 0.02,
      'gen_ai.usage.input_tokens': 12,
      'gen_ai.usage.output_tokens': 3,
    });
    expect(group(request, 'wait')).toEqual({ provider: 20, blank: 100 });
    expect(tracing.tree()).toEqual(['chat m', 'chat m > wait for first text']);
    expect(millisecondsOf(tracing.one('wait for first text').duration)).toBeCloseTo(120, 2);
    const { events, startTime, duration } = tracing.one('chat m');
    const offsets = events.map(({ name, time }) => [
      name,
      Math.round(millisecondsOf(time) - millisecondsOf(startTime)),
    ]);
    expect(offsets).toEqual([
      ['first_chunk', 20],
      ['first_visible_text', 120],
      ['first_answer_text', 120],
    ]);
    expect(millisecondsOf(duration)).toBeCloseTo(150, 2);
  });

  test('a call that is not streamed has its answer at the end, and no first chunk', async () => {
    await model(BLANKS_THEN_TEXT).invoke('Hi');

    expect(tracing.request()).toMatchObject({ status: 'completed', answer_ms: 150, 'gen_ai.usage.input_tokens': 12 });
    // Ollama's adapter always streams.
    const wait = protocol === 'ollama' ? { provider: 20, blank: 100, delivery: 30 } : { provider: 150 };
    expect(group(tracing.request(), 'wait')).toEqual(wait);
    expect(tracing.request()).not.toHaveProperty(['chunk_ms']);
  });

  test("the model's own streamEvents, which fires no callback, is measured too", async () => {
    await drain(model(BLANKS_THEN_TEXT).streamEvents('Hi').text);
    const stats = await statsOf(traceStream('chat', () => model(BLANKS_THEN_TEXT).streamEvents('Hi')));

    expect(ours(tracing.requests()[0])).toMatchObject({
      status: 'completed',
      chunk_ms: 20,
      answer_ms: 120,
      'gen_ai.usage.output_tokens': 3,
    });
    expect(stats).toMatchObject({
      firstAnswerTextMs: 120,
      firstCallbackMs: null,
      wait: { provider: 20, blank: 100 },
      selectedBy: 'output',
    });
  });

  test('reasoning is early and the answer late', async () => {
    await drain(model([after(20), { reasoning: 'Let me see.' }, after(500), { text: 'Yes' }]).stream('Hi'));

    expect(tracing.request()).toMatchObject({ reasoning_ms: 20, answer_ms: 520 });
    expect(group(tracing.request(), 'wait')).toEqual({ provider: 20, reasoning: 500 });
  });

  test.each([
    ['a tool call', [after(30), CALLS_LOOKUP], { tool_call_ms: 30 }],
    ['reasoning', [after(30), { reasoning: 'Hmm.' }], { reasoning_ms: 30 }],
    ['white space', [after(30), { text: ' \n\u200b' }], { chunk_ms: 30 }],
    ['nothing', [after(30)], {}],
  ])('%s alone gives no answer mark', async (_name, reply, marks) => {
    await drain(model(reply).stream('Hi'));

    expect(tracing.request()).toMatchObject({ status: 'completed_without_answer_text', ...marks });
    expect(tracing.request()).not.toHaveProperty(['answer_ms']);
    expect(tracing.tree()).toEqual(['chat m']);
  });

  test('held headers are part of the wait for the first chunk', async () => {
    await drain(model([after(500), { text: 'Yes' }]).stream('Hi'));

    expect(tracing.request()).toMatchObject({ chunk_ms: 500, answer_ms: 500 });
  });

  test('with no usage there is none, and input is labelled as an estimate', async () => {
    await drain(model([{ text: 'Yes' }]).stream('Hi'));

    const request = tracing.request();
    expect(group(request, 'gen_ai.usage')).toEqual({});
    expect(request['tokens.input_source']).toBe('estimated');
    expect(group(request, 'usage')).toEqual({
      input: request['tokens.input'],
      input_estimated: request['tokens.input'],
    });
  });
});

describe.each([
  ['the model', (model) => model],
  ['a string parser', (model) => model.pipe(new StringOutputParser())],
])('read from %s', (_name, pipe) => {
  test('inline reasoning is no answer, wherever its tags are split', async () => {
    const pieces = ['\n<th', 'ink>So', ' then</t', 'hink', '>\n\n', 'Yes'];
    const model = provider.model(
      'm',
      pieces.flatMap((text) => [after(10), { text }]),
    );
    const stats = await statsOf(traceStream('chat', () => pipe(model).stream('Hi')));

    expect(stats).toMatchObject({ firstAnswerTextMs: 60, firstVisibleTextMs: 60, selectedBy: 'output' });
    expect(stats.wait).toEqual({ provider: 10, blank: 10, reasoning: 40 });
  });

  test('a "<" that opens no think tag is text from when it came', async () => {
    const model = provider.model('m', [after(10), { text: '<' }, after(50), { text: 'b>Yes' }]);

    expect(await statsOf(traceStream('chat', () => pipe(model).stream('Hi')))).toMatchObject({ firstAnswerTextMs: 10 });
  });

  test.each([
    ['a chain', (model) => pipe(model).stream('Hi')],
    ["the model's events", (model) => model.streamEvents('Hi')],
  ])('commentary is visible, but no answer, in %s', async (_, start) => {
    const frame = (type, fields) => ({ raw: `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n` });
    const phase = (name) => frame('response.output_item.added', { item: { type: 'message', phase: name } });
    const delta = (text) => frame('response.output_text.delta', { delta: text, content_index: 0 });
    const reply = [
      after(10),
      phase('commentary'),
      delta('I will'),
      after(10),
      delta(' check.'),
      after(80),
      phase('final_answer'),
      delta('Yes'),
    ];
    const stats = await statsOf(traceStream('chat', () => start(provider.adapter('responses', 'm', [reply]))));

    expect(stats).toMatchObject({ firstVisibleTextMs: 10, firstAnswerTextMs: 100 });
  });

  test('isUseful gets the text so far until it first says yes', async () => {
    const seen = [];
    const isUseful = (text) => seen.push(text) && text.includes('wool');
    const model = provider.model(
      'm',
      ['Sure!', ' It is', ' wool', '.'].flatMap((text) => [after(10), { text }]),
    );
    const stats = await statsOf(traceStream('chat', () => pipe(model).stream('Hi'), { isUseful }));

    expect(stats).toMatchObject({ firstAnswerTextMs: 10, firstUsefulMs: 30 });
    expect(seen).toEqual(['Sure!', 'Sure! It is', 'Sure! It is wool']);
  });
});

test('invoke on a streaming model is marked when it returns; the call keeps its own time', async () => {
  const model = provider.adapter('openai', 'm', [BLANKS_THEN_TEXT], { streaming: true });
  model.completions.getNumTokens = async () => 1;
  await model.pipe(new StringOutputParser()).invoke('Hi');

  expect(tracing.request().answer_ms).toBe(150);
  expect(ours(tracing.one('chat m'))).toMatchObject({ answer_ms: 120, attempts: 1 });
});

test('a text model is measured like a chat model', async () => {
  class Completer extends LLM {
    _llmType() {
      return 'completer';
    }
    _call = () => sleep(70, 'Yes');
    async *_streamResponseChunks() {
      for (const text of [' ', 'Yes']) yield new GenerationChunk({ text: await sleep(30, text) });
    }
  }
  await drain(new Completer({}).stream('Hi'));
  await new Completer({}).invoke('Hi');

  expect(tracing.requests().map(ours)).toMatchObject([
    { 'gen_ai.operation.name': 'text_completion', chunk_ms: 30, answer_ms: 60 },
    { 'gen_ai.operation.name': 'text_completion', answer_ms: 70 },
  ]);
});

test('a cached reply is an answer with no usage and no tokens', async () => {
  const model = provider.adapter('openai', 'm', [BLANKS_THEN_TEXT], { cache: true });
  await model.invoke('Cache me');
  tracing.spans.length = 0;
  await model.invoke('Cache me');

  const request = tracing.request();
  expect(request).toMatchObject({ status: 'completed', cached: true, answer_ms: 0 });
  expect({ ...group(request, 'gen_ai.usage'), ...group(request, 'tokens'), ...group(request, 'usage') }).toEqual({});
});

test('each prompt of a batch or of generate is a request', async () => {
  const model = provider.model('m', BLANKS_THEN_TEXT);
  await model.batch(['One', 'Two']);
  await model.generate([[['user', 'One']], [['user', 'Two']]]);

  expect(tracing.requests().map((span) => ours(span).answer_ms)).toEqual([150, 150, 150, 150]);
});
