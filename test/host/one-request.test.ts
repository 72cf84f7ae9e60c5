import { AgentExecutor, createToolCallingAgent } from '@langchain/classic/agents';
import { ConversationChain, LLMChain, RetrievalQAChain, SimpleSequentialChain } from '@langchain/classic/chains';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { ChatPromptTemplate, PromptTemplate } from '@langchain/core/prompts';
import { Runnable, RunnableLambda } from '@langchain/core/runnables';
import { traceable } from 'langsmith/traceable';
import { describe, expect, test } from 'vitest';
import { CALLS_LOOKUP, lookup, SlowRetriever } from '../support/graphs.ts';
import { drain, says, useProvider } from '../support/provider.ts';
import { group, ours, useTracing } from '../support/tracing.ts';
import { sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const first = () => provider.model('first', says('Look it up', 30));
const last = () => provider.model('last', says('Yes it is', 100));
const chainOf = (llm) => new LLMChain({ llm, prompt: PromptTemplate.fromTemplate('{input}') });

function executor() {
  const tools = [lookup(() => sleep(50, 'Found'))];
  const llm = provider.model('last', [CALLS_LOOKUP], says('Yes it is', 100));
  const prompt = ChatPromptTemplate.fromMessages([
    ['human', '{input}'],
    ['placeholder', '{agent_scratchpad}'],
  ]);
  return new AgentExecutor({ agent: createToolCallingAgent({ llm, tools, prompt }), tools });
}

class TwoCalls extends Runnable {
  lc_namespace = ['app'];
  async invoke(_input, config) {
    await first().invoke('Hi', config);
    await sleep(20);
    return (await last().invoke('Hi', config)).text;
  }
}

class StreamsTwoCalls extends TwoCalls {
  async *_streamIterator(_input, config) {
    await first().invoke('Hi', config);
    await sleep(20);
    for await (const { text } of await last().stream('Hi', config)) yield text;
  }
}

/** Its `invoke` is a field of each instance. */
class InvokeAsField extends Runnable {
  lc_namespace = ['app'];
  invoke = async (input, config) => {
    await first().invoke('Hi', config);
    await sleep(20);
    return (await last().invoke(input.input, config)).text;
  };
}

const WAYS = {
  invoke: (runnable) => runnable.invoke({ input: 'Hi' }),
  stream: (runnable) => drain(runnable.stream({ input: 'Hi' })),
  batch: (runnable) => runnable.batch([{ input: 'Hi' }]),
};
const OWN_WAIT = { other_models: 30, app: 20, provider: 100 };

function expectOneRequest(wait) {
  const request = tracing.request();
  const total = Object.values(wait).reduce((sum, milliseconds) => sum + milliseconds);
  expect(request).toMatchObject({ status: 'completed', 'answer.model': 'last', answer_ms: total });
  expect(group(request, 'wait')).toEqual(wait);
  expect(new Set(tracing.spans.map((span) => span.spanContext().traceId)).size).toBe(1);
}

describe.each(Object.keys(WAYS))('%s', (way) => {
  test.each([
    ['LLMChain', () => chainOf(last()), { provider: 100 }],
    ['ConversationChain', () => new ConversationChain({ llm: last() }), { provider: 100 }],
    [
      'SimpleSequentialChain',
      () => new SimpleSequentialChain({ chains: [chainOf(first()), chainOf(last())] }),
      { other_models: 30, provider: 100 },
    ],
    [
      'RetrievalQAChain',
      () => RetrievalQAChain.fromLLM(last(), new SlowRetriever(40), { inputKey: 'input' }),
      { retrieval: 40, provider: 100 },
    ],
    ['AgentExecutor', executor, { tool: 50, provider: 100 }],
    ["a user's Runnable", () => new TwoCalls(), OWN_WAIT],
    ["a user's Runnable that streams", () => new StreamsTwoCalls(), OWN_WAIT],
    ["a user's Runnable whose invoke is a field", () => new InvokeAsField(), OWN_WAIT],
    ["a user's Runnable in a sequence", () => new TwoCalls().pipe(new StringOutputParser()), OWN_WAIT],
    [
      'a traceable function as a step',
      () =>
        RunnableLambda.from(
          traceable(
            () =>
              first()
                .invoke('Hi')
                .then(() => sleep(20, 'Hi')),
            { tracingEnabled: false },
          ),
        ).pipe(last()),
      OWN_WAIT,
    ],
  ])('%s is one request', async (_name, make, wait) => {
    await WAYS[way](await make());

    expectOneRequest(wait);
  });
});

test.each(['call', 'run'])("a classic chain's %s is one request", async (method) => {
  const chain = new SimpleSequentialChain({ chains: [chainOf(first()), chainOf(last())] });
  await chain[method](method === 'run' ? 'Hi' : { input: 'Hi' });

  expectOneRequest({ other_models: 30, provider: 100 });
});

describe('a batch of a sequence', () => {
  // The reply says which input it is for, by its count of tokens.
  const echo = () =>
    provider.model('m', ({ body }) => {
      const input = Number(body.messages[0].content);
      return input === 0 ? { status: 400 } : [...says(`Reply ${input}`, input), { usage: { input, output: 1 } }];
    });
  const sequence = (model = echo()) => RunnableLambda.from(String).pipe(model).pipe(new StringOutputParser());
  const outcomes = () =>
    tracing
      .requests()
      .map(ours)
      .map((request) => [request.status, request['usage.input']]);

  test.each([
    ['at once', sequence, {}],
    ['one at a time', sequence, { maxConcurrency: 1 }],
    [
      'with a bound model',
      () =>
        sequence(
          echo()
            .withRetry()
            .withConfig({ tags: ['t'] }),
        ),
      {},
    ],
    ['with fallbacks', () => sequence(echo().withFallbacks([last()])), {}],
    [
      'with a sequence inside',
      () => sequence(echo().pipe(new StringOutputParser()).withConfig({ runName: 'inner' })),
      {},
    ],
  ])('%s is a request for each input, with its own call', async (_name, make, config) => {
    expect(await make().batch([30, 10, 20], config)).toEqual(['Reply 30', 'Reply 10', 'Reply 20']);

    expect(outcomes()).toEqual([30, 10, 20].map((input) => ['completed', input]));
    expect(tracing.requests().map((span) => ours(span).answer_ms)).toEqual(
      Array(3).fill(config.maxConcurrency ? 60 : 30),
    );
  });

  test('has an error only for the input that failed', async () => {
    await RunnableLambda.from(String).pipe(echo()).batch([10, 0, 20], {}, { returnExceptions: true });

    expect(outcomes()).toEqual([
      ['completed', 10],
      ['error', undefined],
      ['completed', 20],
    ]);
  });

  test("leaves the private fields of a user's step working", async () => {
    class Private extends Runnable {
      lc_namespace = ['app'];
      #limit = 2;
      _getOptionsList(options, length) {
        return super._getOptionsList(options, Math.min(length, this.#limit));
      }
      async invoke(input) {
        return input * this.#limit;
      }
    }

    expect(await new Private().pipe(sequence()).batch([5, 10])).toEqual(['Reply 10', 'Reply 20']);
  });
});
