import { StringOutputParser } from '@langchain/core/output_parsers';
import { RunnableLambda } from '@langchain/core/runnables';
import { FirstTextHandler, traceRequest, traceStream } from 'first-text';
import { beforeEach, describe, expect, test } from 'vitest';
import { into, line, QUESTION } from '../support/graphs.ts';
import { drain, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const provider = useProvider();

const YES = { captureContent: true };
const NO = { captureContent: false };
const masking = (mask) => ({ redact: () => mask });
const handler = (options) => new FirstTextHandler(options);
const model = (name, ...callbacks) => provider.adapter('anthropic', name, [[{ text: 'Reply' }]], { callbacks });

/** The exported prompt of each model whose content was captured. */
function captured() {
  const prompts = {};
  for (const { attributes } of tracing.spans) {
    const [input, output] = ['input', 'output'].map((side) => attributes[`gen_ai.${side}.messages`]);
    expect(output === undefined).toBe(input === undefined);
    if (input) prompts[attributes['gen_ai.request.model']] = JSON.parse(input)[0].parts[0].content;
  }
  return prompts;
}

describe.each(['beside the instrumentation', 'alone'])('a handler %s', (setUp) => {
  // Alone, only a handler shows a call, so each gets one that says nothing of content.
  const plain = setUp === 'alone' ? [handler({})] : [];
  const ask = (name, ...callbacks) => model(name).invoke('Hi', { callbacks: [...plain, ...callbacks] });
  beforeEach(() => {
    if (setUp === 'alone') tracing.instrumentation.disable();
  });
  const calls = () => tracing.spans.filter(({ name }) => name.startsWith('chat ')).length;

  test('on one model of a graph covers that model alone', async () => {
    const graph = line({
      a: into('route', model('before')),
      b: into('draft', model('given', handler(YES))),
      c: into('answer', model('after')),
    });
    await graph.invoke(QUESTION, { callbacks: plain });

    expect([calls(), captured()]).toEqual([3, { given: 'Is it waterproof?' }]);
  });

  test('on one call covers no later or parallel call of the request, nor a later request', async () => {
    await traceRequest('chat', async () => {
      await Promise.all([ask('given', handler(YES)), ask('beside')]);
      return ask('after');
    });
    await ask('later');

    expect([calls(), captured()]).toEqual([4, { given: 'Hi' }]);
  });

  test.each(['invoke', 'stream'])('on one step of a chain covers that step alone, under %s', async (how) => {
    const step = (name) => model(name).pipe(new StringOutputParser());
    const chain = step('before')
      .pipe(step('given').withConfig({ callbacks: [handler(YES)] }))
      .pipe(step('after'));
    const result = chain[how]('Hi', { callbacks: plain });
    await (how === 'stream' ? drain(result) : result);

    expect([calls(), Object.keys(captured())]).toEqual([3, ['given']]);
  });

  test('with redact, beside another with redact, exports what both let through', async () => {
    const hiding = (letter) => handler({ ...YES, redact: (text) => text.replace(letter, '_') });
    await ask('m', hiding('H'), hiding('i'));

    expect(captured()).toEqual({ m: '__' });
  });

  test("gives no consent by the string 'false', and nor does a wrapper", async () => {
    await ask('given', handler({ captureContent: 'false' }));
    await traceRequest('chat', () => ask('wrapped'), { captureContent: 'false' });

    expect([calls(), captured()]).toEqual([2, {}]);
  });

  test('on one input of a batch covers that input alone', async () => {
    const chain = RunnableLambda.from((text) => text).pipe(model('m'));
    await chain.batch(['Mine', 'Theirs'], [{ callbacks: [handler(YES)] }, { callbacks: plain }]);

    const prompts = tracing.named('chat m').flatMap(({ attributes }) => attributes['gen_ai.input.messages'] ?? []);
    expect([calls(), prompts]).toEqual([2, [expect.stringContaining('Mine')]]);
  });

  test.each([
    ['no inside yes', YES, NO, ['outer']],
    ['yes inside no', NO, YES, ['inner']],
    ['silence inside yes', YES, {}, ['inner', 'outer']],
  ])('%s: the nearest setting wins', async (_name, outer, inner, expected) => {
    const graph = line({ a: into('draft', model('inner', handler(inner))), b: into('answer', model('outer')) });
    await graph.invoke(QUESTION, { callbacks: [handler(outer)] });

    expect(Object.keys(captured())).toEqual(expected);
  });

  test.each([
    ['no inside yes', YES, NO, ['before', 'after']],
    ['yes inside no', NO, YES, ['inner']],
    ['yes inside silence', {}, YES, ['inner']],
  ])('wrappers, %s: the nearest setting wins', async (_name, outer, inner, expected) => {
    async function* stream() {
      yield await ask('inner');
    }
    await traceRequest(
      'outer',
      async () => {
        await ask('before');
        await drain(traceStream('inner', stream, inner));
        return ask('after');
      },
      outer,
    );

    expect(Object.keys(captured())).toEqual(expected);
  });

  test("a wrapper's no inside a graph beats the graph's handler", async () => {
    const guarded = (state, config) =>
      traceRequest('private', async () => ({ draft: (await model('inner').invoke(state.messages, config)).text }), NO);
    await line({ guarded, open: into('answer', model('outer')) }).invoke(QUESTION, { callbacks: [handler(YES)] });

    expect([calls(), Object.keys(captured())]).toEqual([2, ['outer']]);
  });

  test.each([[[YES, NO]], [[NO, YES]]])('of two handlers on one call, %j, no wins', async (options) => {
    await ask('m', ...options.map(handler));

    expect([calls(), captured()]).toEqual([1, {}]);
  });

  test('the nearest redact is used, and only for what it was given for', async () => {
    await traceRequest(
      'outer',
      async () => {
        await ask('handled', handler(masking('[handler]')));
        await ask('consenting', handler(YES));
        await traceRequest('inner', () => ask('wrapped'), masking('[inner]'));
        return ask('plain');
      },
      { ...YES, ...masking('[outer]') },
    );

    expect(captured()).toEqual({ handled: '[handler]', consenting: '[outer]', wrapped: '[inner]', plain: '[outer]' });
  });
});

test("a wrapper's or a handler's no beats the process's yes, whose redact still applies to a nearer yes", async () => {
  tracing.instrumentation.setConfig({ ...YES, ...masking('[process]') });
  await traceRequest('chat', () => model('wrapped').invoke('Hi'), NO);
  await model('handled', handler(NO)).invoke('Hi');
  await model('consenting', handler(YES)).invoke('Hi');
  await model('plain').invoke('Hi');

  expect(captured()).toEqual({ consenting: '[process]', plain: '[process]' });
});

test.each([
  ['no', YES, NO, {}],
  ['yes', NO, YES, {}],
  ['redact', YES, masking('[wrapper]'), { late: '[wrapper]', other: '[wrapper]' }],
])(
  "a request that starts inside a wrapper is never less private for that wrapper's %s",
  async (_name, process, wrapper, expected) => {
    tracing.instrumentation.setConfig(process);
    let late = {};
    const action = async ({ stats }) => {
      late = stats.then(() => model('late').invoke('Hi'));
      return traceRequest('other', () => model('other').invoke('Hi'), { requestId: 'b' });
    };
    await traceRequest('chat', action, { ...wrapper, requestId: 'a' });
    await late;

    expect([tracing.requests().length, captured()]).toEqual([3, expected]);
  },
);
