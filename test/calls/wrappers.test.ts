import { trace } from '@opentelemetry/api';
import { frameworkStep, pauseIO, traceRequest, traceStream } from 'first-text';
import OpenAI from 'openai';
import { describe, expect, test } from 'vitest';
import { BLANKS_THEN_TEXT, drain, says, statsOf, useProvider } from '../support/provider.ts';
import { group, ours, useTracing } from '../support/tracing.ts';
import { after, sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const model = () => provider.model('m', BLANKS_THEN_TEXT);
const toBytes = () =>
  new TransformStream({ transform: (chunk, out) => out.enqueue(new TextEncoder().encode(chunk.text)) });

describe('traceStream', () => {
  test('starts the clock at once, and passes on the same objects', async () => {
    const seen = [];
    const stream = traceStream('chat', async function* () {
      await sleep(10);
      await pauseIO('catalogue search', () => sleep(30), { kind: 'retrieval' });
      await pauseIO('profile', () => sleep(5), { kind: 'no such kind' });
      for await (const chunk of await model().stream('Hi')) yield seen[seen.push(chunk) - 1];
    });
    const chunks = await drain(stream);

    expect(seen.length).toBeGreaterThan(3);
    expect(chunks.map((chunk) => seen.indexOf(chunk))).toEqual([...seen.keys()]);
    expect(await stream.stats).toMatchObject({
      status: 'completed',
      errorName: null,
      firstCallbackMs: 65,
      firstCallbackWasBlank: true,
      firstChunkMs: 65,
      firstAnswerTextMs: 165,
      firstUsefulMs: null,
      totalMs: 195,
      chunks: seen.length,
      wait: { app: 10, retrieval: 30, io: 5, provider: 20, blank: 100 },
      time: { io: 185, app: 10, consumer: 0, framework: 0 },
      calls: [{ model: 'm', provider: 'openai', isAnswer: true, startMs: 45, firstAnswerTextMs: 120, inputTokens: 12 }],
      requestId: ours(tracing.one('chat m')).request_id,
      traceId: tracing.one('request chat').spanContext().traceId,
    });
    expect(tracing.tree()).toEqual(
      ['', ' > catalogue search', ' > chat m', ' > profile', ' > wait for first text'].map(
        (path) => `request chat${path}`,
      ),
    );
  });

  test('reads any async iterable through getText', async () => {
    provider.script('raw', BLANKS_THEN_TEXT);
    const client = new OpenAI({ apiKey: 'none', baseURL: `${provider.server.url}/v1` });
    const start = () =>
      pauseIO('completion', () => client.chat.completions.create({ model: 'raw', messages: [], stream: true }), {
        kind: 'chat',
      });
    const stats = await statsOf(traceStream('chat', start, { getText: (chunk) => chunk.choices[0]?.delta.content }));

    expect(stats).toMatchObject({
      status: 'completed',
      firstChunkMs: 20,
      firstAnswerTextMs: 120,
      firstCallbackMs: null,
      tokens: null,
    });
    expect(stats.wait).toEqual({ provider: 20, blank: 100 });
    expect(stats.time).toMatchObject({ io: 150, app: 0 });
  });

  test('takes nothing but text for text', async () => {
    const chunks = [null, undefined, 7, true, { status: 'searching' }, { toString: () => 'text' }, [1, 2], new Date()];
    const stream = traceStream('chat', async function* () {
      yield* chunks;
    });

    expect(await drain(stream)).toEqual(chunks);
    expect(await stream.stats).toMatchObject({ status: 'completed_without_answer_text', chunks: 8 });
  });

  test.each([
    ['as they are', (text) => text, 'output'],
    ['rewritten', (text) => text.toUpperCase(), 'last_call'],
    ['as bytes', (text) => new TextEncoder().encode(text), 'output'],
    ['as SSE', (text) => `data: ${JSON.stringify({ delta: text })}\n\n`, 'output'],
    ["in the application's own objects", (text) => ({ kind: 'token', value: text }), 'output'],
  ])("finds a model's tokens %s, after a progress note and a router", async (_name, shape, selectedBy) => {
    const stream = traceStream('chat', async function* () {
      yield shape('Searching…');
      await provider.model('router', says('product', 30)).invoke('Hi');
      yield shape('Writing…');
      for await (const chunk of await model().stream('Hi')) if (chunk.text) yield shape(chunk.text);
    });

    expect(await statsOf(stream)).toMatchObject({
      firstAnswerTextMs: 150,
      selectedBy,
      wait: { other_models: 30, provider: 20, blank: 100 },
    });
  });

  test('a progress note is no answer, however short the answer that follows it', async () => {
    const stream = traceStream('chat', async function* () {
      yield 'Searching the catalogue for your jacket…';
      yield* await provider.model('m', says('Yes.', 40)).stream('Hi');
    });

    expect(await statsOf(stream)).toMatchObject({ firstAnswerTextMs: 40, selectedBy: 'output' });
  });

  test('a progress note before a failure is no answer; a cached reply before a title is one', async () => {
    const noteThen = (reply) =>
      traceStream('chat', async function* () {
        yield await sleep(5, 'One moment');
        await provider.model('m', reply).invoke('Hi');
      });

    expect(await statsOf(noteThen({ status: 400 }))).toMatchObject({ status: 'error', firstAnswerTextMs: null });
    expect(await statsOf(noteThen(says('Title', 40)))).toMatchObject({
      firstAnswerTextMs: 5,
      selectedBy: 'output',
      wait: { app: 5 },
    });
  });

  test('an inner stream that the application leaves or reads slowly is its own time', async () => {
    const stream = traceStream('chat', async function* () {
      await drain(
        provider
          .model('router', says('a b c', 10))
          .pipe(async function* (text) {
            yield text;
          })
          .stream('Hi'),
        () => sleep(25, 'break'),
      );
      yield await sleep(40, 'Done');
    });

    expect((await statsOf(stream)).time).toMatchObject({ io: 10, app: 65, framework: 0 });
  });

  test('takes its parent, its id, its start and its attributes from the options', async () => {
    const traceId = 'ab'.repeat(16);
    const startTime = performance.now();
    await sleep(25);
    const headers = new Headers({ traceparent: `00-${traceId}-${'cd'.repeat(8)}-01`, 'x-request-id': 'req-1' });
    const stats = await statsOf(
      traceStream('chat', () => model().stream('Hi'), { headers, startTime, attributes: { tenant: 'a' } }),
    );

    expect(stats).toMatchObject({ traceId, requestId: 'req-1', firstAnswerTextMs: 145, wait: { app: 25 } });
    expect(tracing.request()).toMatchObject({ tenant: 'a', request_id: 'req-1' });
  });

  test('an active span is the parent, whatever the headers say', async () => {
    const headers = { traceparent: `00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01` };
    await trace.getTracer('test').startActiveSpan('POST /chat', async (span) => {
      await drain(traceStream('chat', () => model().stream('Hi'), { headers }));
      span.end();
    });

    expect(tracing.tree()).toContain('POST /chat > request chat > chat m');
  });
});

describe('traceRequest', () => {
  test('marks what it returns, when it returns', async () => {
    const text = await traceRequest('chat', async () => {
      const reply = (await drain(model().stream('Hi'))).map((chunk) => chunk.text).join('');
      await provider.model('titler', says('Greeting', 40)).invoke('Hi');
      return reply;
    });

    expect(text).toBe(' Hello there');
    expect(tracing.request()).toMatchObject({ answer_ms: 190, 'answer.model': 'm', 'wait.delivery_ms': 70 });
  });

  test('finds the answer among the fields that it returns, whether or not a call wrote it', async () => {
    await traceRequest('chat', async () => ({
      answer: (await model().invoke('Hi')).text,
      title: (await provider.model('titler', says('Greeting', 40)).invoke('Hi')).text,
    }));
    await traceRequest('chat', () => sleep(5, { id: 'r1', answer: 'From the cache' }));

    expect(tracing.requests().map(ours)).toMatchObject([
      { answer_ms: 190, 'answer.model': 'm', 'answer.selected_by': 'output' },
      { answer_ms: 5, 'answer.selected_by': 'output' },
    ]);
  });

  test('marks what is delivered', async () => {
    let stats;
    await traceRequest('chat', async (request) => {
      ({ stats } = request);
      await drain(model().stream('Hi'), (chunk) => request.delivered(chunk.text));
      return { saved: true };
    });

    expect(await stats).toMatchObject({
      status: 'completed',
      firstAnswerTextMs: 120,
      totalMs: 150,
      selectedBy: 'output',
    });
  });

  test('has no mark for text that left unseen, and says what to do', async () => {
    await traceRequest('chat', async () => void (await drain(model().stream('Hi'))));

    expect(tracing.request().status).toBe('completed');
    expect(tracing.request()).not.toHaveProperty(['answer_ms']);
    expect(tracing.takeWarnings()).toEqual([expect.stringContaining('delivered(text)')]);
  });

  test('marks a response object when it returns', async () => {
    await traceRequest('chat', async () => Response.json({ reply: (await model().invoke('Hi')).text }));

    expect(tracing.request()).toMatchObject({ status: 'completed', answer_ms: 150 });
  });

  test.each([
    [
      'a traced stream',
      () => traceStream('inner', () => model().stream('Hi'), { isUseful: (text) => text.includes('there') }),
    ],
    ["LangChain's own stream", () => model().stream('Hi')],
  ])('stays open where a handler returns a Response of %s before any text', async (name, open) => {
    const response = await traceRequest('route', async () => new Response((await open()).pipeThrough(toBytes())));
    expect(tracing.requests()).toEqual([]);

    expect(await response.text()).toBe(' Hello there');
    expect(tracing.request()).toMatchObject({ status: 'completed', answer_ms: 120 });
    expect(tracing.request().useful_ms).toBe(name === 'a traced stream' ? 150 : undefined);
    expect(tracing.tree()).toEqual(['request route', 'request route > chat m', 'request route > wait for first text']);
  });

  test('a stream inside a stream is counted once, where the outer hands it over', async () => {
    const outer = traceStream('outer', async function* () {
      for await (const chunk of traceStream('inner', () => model().stream('Hi')))
        yield await sleep(chunk.text === 'Hello' ? 7 : 0, chunk);
    });
    const chunks = await drain(outer);

    expect(await outer.stats).toMatchObject({ firstAnswerTextMs: 127, chunks: chunks.length });
    expect(tracing.requests()).toHaveLength(1);
  });

  test('a call that outlives the request ends by itself, and one that starts after it is a new request', async () => {
    let later;
    await traceRequest('chat', async () => {
      const reply = await model().invoke('Hi');
      const titler = provider.model('titler', says('Title', 40));
      later = titler.invoke('Hi').then(() => provider.model('next', [after(5), { text: 'More' }]).invoke('Hi'));
      return sleep(1, reply);
    });
    await later;

    expect(tracing.requests().map((span) => [span.name, ours(span).answer_ms])).toEqual([
      ['request chat', 151],
      ['chat next', 5],
    ]);
    expect(ours(tracing.one('chat titler')).status).toBe('completed');
  });
});

describe('pauseIO and frameworkStep', () => {
  test('overlapping pauses count once', async () => {
    await traceRequest('chat', async () => {
      await Promise.all([pauseIO('a', () => sleep(50)), pauseIO('b', () => sleep(80), { kind: 'rerank' })]);
      return 'Done';
    });

    expect(group(tracing.request(), 'wait')).toEqual({ retrieval: 80 });
    expect(tracing.request()['time.io_ms']).toBe(80);
  });

  test('pass on results and errors, and work outside a request', async () => {
    const error = new TypeError('No connection');
    await expect(pauseIO('query', () => Promise.reject(error))).rejects.toBe(error);
    expect(frameworkStep('compile', () => 7)).toBe(7);
    await pauseIO('job', () => model().invoke('Hi'));

    expect(ours(tracing.one('query'))).toMatchObject({
      status: 'error',
      'error.type': 'TypeError',
      'io.kind': 'other',
    });
    expect(tracing.requests().map(({ name }) => name)).toEqual(['chat m']);
    expect(tracing.tree()).toEqual(['compile', 'job', 'job > chat m', 'job > chat m > wait for first text', 'query']);
  });

  test("a step is the framework's time", async () => {
    await traceRequest('chat', () => frameworkStep('compile', () => sleep(12, 'Done')));

    expect(tracing.request()).toMatchObject({
      'step.compile_ms': 12,
      'time.framework_ms': 12,
      'wait.framework_ms': 12,
    });
  });
});
