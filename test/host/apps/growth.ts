import { randomBytes } from 'node:crypto';
import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { BaseRetriever } from '@langchain/core/retrievers';
import { RunnableLambda } from '@langchain/core/runnables';
import { BaseCheckpointSaver, END, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { liveHeapBytes } from '../../soak/heap.ts';
import { graphOf, OwnModel, startTracing } from './kit.ts';

// Prints what long requests, and requests that nobody finishes, cost.

const traced = startTracing({ idleTimeoutMs: 100 });
const noise = (length) => randomBytes(length / 2).toString('hex');
const megabytes = async () => ((await liveHeapBytes()) + process.memoryUsage().arrayBuffers) / 1e6;

/** Serialises each checkpoint and keeps none, as one with a database does. */
class Elsewhere extends BaseCheckpointSaver {
  async getTuple() {}
  async putWrites() {}
  async put({ configurable }, checkpoint) {
    await this.serde.dumpsTyped(checkpoint);
    return { configurable: { ...configurable, checkpoint_id: checkpoint.id } };
  }
}

async function liveAtLastStep(steps) {
  const before = await megabytes();
  let live = 0;
  const step = async ({ messages }) => {
    await turn();
    if (messages.length === steps) live = (await megabytes()) - before;
    return { messages: [await new OwnModel([noise(2000)]).invoke(messages)] };
  };
  await new StateGraph(MessagesAnnotation)
    .addNode('step', step)
    .addEdge(START, 'step')
    .addConditionalEdges('step', ({ messages }) => (messages.length > steps ? END : 'step'))
    .compile({ checkpointer: new Elsewhere() })
    .invoke({ messages: ['Go'] }, { recursionLimit: steps + 9, configurable: { thread_id: '1' } });
  return live;
}

async function keptAfter(start) {
  // LangSmith makes its shared client in the first run's async context, and so keeps that context for good.
  await graphOf(async ({ messages }) => ({ messages: [await model.invoke(messages)] })).invoke({ messages: ['Hi'] });
  const before = await megabytes();
  traced.requests.length = 0;
  for (let request = 0; request < 200; request++) await start(noise(100_000));
  for (let waits = 0; waits < 50 && traced.open > 0; waits++) await sleep(100).then(liveHeapBytes);
  const abandoned = traced.requests.filter((status) => status === 'abandoned').length;
  return { keptMb: (await megabytes()) - before, openSpans: traced.open, abandoned };
}

class Shelf extends BaseRetriever {
  lc_namespace = ['app'];
  async _getRelevantDocuments() {
    return Array.from({ length: 10 }, () => ({ pageContent: noise(1000), metadata: {} }));
  }
}

/** CPU time, which other processes do not add to. */
async function cpuPerRound(rounds) {
  const before = process.cpuUsage();
  await RunnableLambda.from(async () => {
    for (let round = 0; round < rounds; round++) {
      const documents = await new Shelf().invoke('Hi');
      await new OwnModel().invoke(documents.map(({ pageContent }) => pageContent).join('\n'));
    }
  }).invoke('Go');
  return process.cpuUsage(before).user / rounds;
}

const model = new OwnModel();
const MEASURES = {
  async agent() {
    await liveAtLastStep(5);
    return { liveMb: await liveAtLastStep(300), requests: traced.requests };
  },
  hung: () =>
    keptAfter(
      (prompt) =>
        new Promise((reached) => {
          void graphOf(async ({ messages }) => {
            reached(await model.invoke(messages));
            await new Promise(() => {});
          }).invoke({ messages: [prompt] });
        }),
    ),
  transform: () =>
    keptAfter(async (prompt) => {
      const input = (async function* () {
        yield prompt;
      })();
      for await (const _ of model.pipe(new StringOutputParser()).transform(input, {})) break;
    }),
  async retrieval() {
    await cpuPerRound(100);
    return { ratio: (await cpuPerRound(2000)) / (await cpuPerRound(100)), calls: traced.calls };
  },
};
console.log(JSON.stringify(await MEASURES[process.argv[3]]()));
