import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { awaitAllCallbacks } from '@langchain/core/callbacks/promises';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { BaseRetriever } from '@langchain/core/retrievers';
import { Runnable, RunnableLambda, RunnableMap } from '@langchain/core/runnables';
import { DynamicTool } from '@langchain/core/tools';
import { LangChainTracer } from '@langchain/core/tracers/tracer_langchain';
import { getConfig, MemorySaver } from '@langchain/langgraph';
import { Client } from 'langsmith';
import { traceable } from 'langsmith/traceable';
import { all, graphOf, OwnModel } from './kit.ts';

// Each case says what the application's own code is handed, and what it gets back.

const QUESTION = { messages: [{ role: 'user', content: 'Hi' }] };

class OwnStep extends Runnable {
  lc_namespace = ['app'];
  #work;
  constructor(work) {
    super();
    this.#work = work;
  }
  invoke(input, config) {
    return this.#work(input, config);
  }
}

class OwnRetriever extends BaseRetriever {
  lc_namespace = ['app'];
  constructor(note) {
    super();
    this._getRelevantDocuments = async (...args) => {
      note(args);
      return [];
    };
  }
}

const modelOf = (note) => new OwnModel(undefined, (...args) => note(args));
const asking = (note) => (_input, config) => {
  note(config);
  return modelOf(note).invoke('Hi', config);
};
const node = (note) => async (state, config) => ({
  messages: [await asking(note)(state, config)],
  ...note(getConfig()),
});

/** Each gives a runnable and its input. */
const SUBJECTS = {
  model: (note) => [modelOf(note), 'Hi'],
  lambda: (note) => [RunnableLambda.from(asking(note)).pipe(new StringOutputParser()), 'Hi'],
  map: (note) => [RunnableMap.from({ only: asking(note) }), 'Hi'],
  'own runnable': (note) => [new OwnStep(asking(note)).pipe(new OwnStep(asking(note))), 'Hi'],
  'retry and fallback': (note) => [
    RunnableLambda.from(asking(note))
      .withRetry()
      .withFallbacks([modelOf(note)]),
    'Hi',
  ],
  tool(note) {
    const func = async (input, runManager, config) => (await asking(note)(input, config, note(runManager))).text;
    return [new DynamicTool({ name: 'ask', description: 'Asks', func }), 'Hi'];
  },
  retriever: (note) => [new OwnRetriever(note), 'Hi'],
  node: (note) => [graphOf(node(note)), QUESTION],
  subgraph: (note) => [graphOf(graphOf(node(note))), QUESTION],
  traceable: (note, client) => [
    RunnableLambda.from(traceable((input) => asking(note)(input), { name: 'mine', client, tracingEnabled: !!client })),
    'Hi',
  ],
};

const CALLS = {
  invoke: (runnable, input, config) => runnable.invoke(input, config),
  stream: (runnable, input, config) => all(runnable.stream(input, config)),
  batch: (runnable, input, config) => runnable.batch([input], config),
  events: async (runnable, input, config) =>
    (await all(runnable.streamEvents(input, { ...config, version: 'v2' })))
      .map(({ event, name, tags }) => [event, name, tags].join())
      .sort(),
};

/** LangSmith's ingestion API, which notes the runs that it is sent. */
async function startLangSmith() {
  const runs = [];
  const server = createServer(async (request, response) => {
    const run = request.method === 'POST' && (await json(request));
    if (run) runs.push(`${run.run_type} ${run.name} at depth ${run.dotted_order.split('.').length}`);
    response.end('{}');
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  const apiUrl = `http://127.0.0.1:${server.address().port}`;
  return { runs, client: new Client({ apiUrl, apiKey: 'dummy', autoBatchTracing: false }) };
}

export async function handedCases(describe) {
  const langSmith = await startLangSmith();
  const CONFIGS = {
    'no config': () => undefined,
    'a name': () => ({ runName: 'mine', tags: ['t'], metadata: { a: 1 } }),
    'a handler': (note) => ({ callbacks: [{ awaitHandlers: true, handleLLMEnd: () => note('ended') }] }),
    LangSmith: () => ({
      callbacks: [Object.assign(new LangChainTracer({ client: langSmith.client }), { awaitHandlers: true })],
    }),
  };
  const cases = {};
  for (const [subject, make] of Object.entries(SUBJECTS)) {
    for (const [how, call] of Object.entries(CALLS)) {
      for (const [given, configOf] of Object.entries(CONFIGS)) {
        cases[`${subject}, ${how}, ${given}`] = async () => {
          const handed = [];
          const note = (value) => void handed.push(describe(value, 5));
          const client = given === 'LangSmith' ? langSmith.client : undefined;
          const result = await call(...make(note, client), configOf(note));
          await awaitAllCallbacks();
          return { handed, result, sentToLangSmith: langSmith.runs.splice(0).sort() };
        };
      }
    }
  }
  const inNode = (action) => async () => {
    let result = {};
    await graphOf(async (_state, config) => {
      result = await action(config);
      return {};
    }).invoke(QUESTION);
    return result;
  };
  return {
    ...cases,
    'a node spreads its callbacks': inNode(({ callbacks }) =>
      new OwnModel().invoke('Hi', { callbacks: [...(callbacks ?? []), { handleLLMEnd() {} }] }),
    ),
    "a model reads its run's id": () =>
      new OwnModel(['Yes'], (_options, manager) => manager?.runId.slice(0, 8)).invoke('Hi'),
    'a result has its hidden fields': () => new OwnModel().generate([['Hi']]),
    async checkpoints() {
      const checkpointer = new MemorySaver();
      const graph = graphOf(graphOf(node(() => {})), { checkpointer });
      const config = { configurable: { thread_id: '1' } };
      const chunks = await all(
        graph.stream(QUESTION, { ...config, streamMode: ['checkpoints', 'debug'], subgraphs: true }),
      );
      const saved = (await all(checkpointer.list(config))).map((tuple) => describe(tuple));
      return { chunks: chunks.map((chunk) => describe(chunk)), saved, state: await graph.getState(config) };
    },
  };
}
