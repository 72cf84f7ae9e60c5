import { StringOutputParser } from '@langchain/core/output_parsers';
import { all, graphOf, OwnModel } from './kit.ts';

// Every way of reading a stream, on every kind of stream, whole and failing.

const graph = (model) => graphOf(async ({ messages }) => ({ messages: [await model.invoke(messages)] }));
const QUESTION = { messages: ['Hi'] };
const STREAMS = {
  model: (model) => model.stream('Hi'),
  chain: (model) => model.pipe(new StringOutputParser()).stream('Hi'),
  graph: (model) => graph(model).stream(QUESTION, { streamMode: 'messages' }),
  SSE: (model) => graph(model).stream(QUESTION, { streamMode: 'messages', encoding: 'text/event-stream' }),
  async events(model) {
    const events = model.pipe(new StringOutputParser()).streamEvents('Hi', { version: 'v2' });
    // On core 1.0, leaving while the run is starting hangs or throws, by the microtask in which it happens.
    await new Promise(setImmediate);
    return events;
  },
};

const into = (note) => new WritableStream({ write: note, close: () => note('closed'), abort: note });
const READS = {
  async 'for await'(stream, note) {
    for await (const chunk of stream) note(chunk);
  },
  async break(stream, note) {
    for await (const chunk of stream) if (!note(chunk)) break;
    note(await stream.next());
  },
  async reader(stream, note) {
    const reader = stream.getReader();
    for (let step = await reader.read(); !step.done; step = await reader.read()) note(step);
    await reader.closed;
  },
  async releaseLock(stream, note) {
    const reader = stream.getReader();
    note(await reader.read());
    reader.releaseLock();
    note(await reader.read().catch((error) => error));
    note(await all(stream));
  },
  async 'a second reader'(stream, note) {
    const reader = stream.getReader();
    for (const take of [
      () => stream.getReader(),
      () => stream.tee(),
      () => stream.cancel(),
      () => stream.pipeTo(into(note)),
    ]) {
      note(await (async () => take())().catch((error) => error));
    }
    await reader.cancel();
  },
  async 'pipeTo, then cancel'(stream, note) {
    await stream.pipeTo(into(note));
    await stream.cancel();
  },
  async 'pipeTo a sink that fails, then read on'(stream, note) {
    const sink = new WritableStream({ write: () => Promise.reject(new Error('Full')) });
    note(await stream.pipeTo(sink, { preventCancel: true }).catch((error) => error));
    note(await all(stream));
  },
  async 'pipeTo with an aborted signal'(stream, note) {
    await stream.pipeTo(into(note), { signal: AbortSignal.abort() });
  },
  async 'pipeTo with bad options'(stream, note) {
    note(await stream.pipeTo(into(note), { signal: 1 }).catch((error) => [error, stream.locked]));
    note(await all(stream));
  },
  async pipeThrough(stream, note) {
    const piped = stream.pipeThrough(new TransformStream());
    note(stream.locked);
    for await (const chunk of piped) note(chunk);
  },
  async 'pipeThrough with bad options'(stream, note) {
    try {
      stream.pipeThrough(new TransformStream(), { signal: 1 });
    } catch (error) {
      note(error);
    }
    note(await all(stream));
  },
  async tee(stream, note) {
    for (const branch of stream.tee()) for await (const chunk of branch) note(chunk);
  },
  async 'tee, cancelled'(stream, note) {
    note(await Promise.all(stream.tee().map((branch) => branch.cancel())));
  },
  async 'values, then read on'(stream, note) {
    for await (const chunk of stream.values({ preventCancel: true })) if (!note(chunk)) break;
    note(await all(stream));
  },
  async cancel(stream, note) {
    note(await stream.cancel('Enough'));
    note(await stream.getReader().read());
  },
  async Response(stream, note) {
    const encode = (chunk, controller) => controller.enqueue(Buffer.from(note(chunk) ?? '.'));
    note(await new Response(stream.pipeThrough(new TransformStream({ transform: encode }))).text());
  },
  async "a Response's body"(stream, note) {
    for await (const chunk of new Response(stream).body) note(chunk);
  },
};

export function readingCases(describe) {
  const cases = {};
  for (const [kind, open] of Object.entries(STREAMS)) {
    for (const [how, read] of Object.entries(READS)) {
      for (const last of [' four', new RangeError('Broken')]) {
        cases[`${kind}, ${how}${last instanceof Error ? ', failing' : ''}`] = async () => {
          const seen = [];
          const note = (value) => void seen.push(describe(value, 4));
          const stream = await open(new OwnModel(['One', ' two', ' three', last]));
          note([stream.constructor.name, stream.locked, Object.keys(stream)]);
          await read(stream, note).catch(note);
          // After a failure, a pipe's error and the release of its lock race by a few microtasks, with or without us.
          if (last instanceof Error) await new Promise(setImmediate);
          return { seen, locked: stream.locked };
        };
      }
    }
  }
  return cases;
}
