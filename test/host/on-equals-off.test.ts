import { StringOutputParser } from '@langchain/core/output_parsers';
import fc from 'fast-check';
import { traceStream } from 'first-text';
import { expect, test } from 'vitest';
import { CALLS_LOOKUP, into, line, QUESTION, replyWith } from '../support/graphs.ts';
import { PROTOCOLS, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';
import { after, sleep, useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing();
const provider = useProvider();
useVirtualTime();

const graphOf = (model) => line({ pick: into('route', model), respond: replyWith(model) });
const graphStream = (options) => (model, signal) => graphOf(model).stream(QUESTION, { ...options, signal });
const SOURCES = {
  model: (model, signal) => model.stream('Hi', { signal }),
  chain: (model, signal) => model.pipe(new StringOutputParser()).stream('Hi', { signal }),
  messages: graphStream({ streamMode: 'messages' }),
  updates: graphStream({ streamMode: 'updates' }),
  values: graphStream({ streamMode: 'values' }),
  several: graphStream({ streamMode: ['messages', 'updates', 'custom'], subgraphs: true }),
  sse: graphStream({ streamMode: 'messages', encoding: 'text/event-stream' }),
  v2: (model, signal) => graphOf(model).streamEvents(QUESTION, { version: 'v2', signal }),
  v3: (model, signal) => graphOf(model).streamEvents(QUESTION, { version: 'v3', signal }),
  async *invoke(model, signal) {
    yield await graphOf(model).invoke(QUESTION, { signal });
  },
};

const piece = fc.oneof(
  fc.constantFrom('', ' ', '\n', 'Hello', ' there', '<think>', '</think>', '{"a":', '你好').map((text) => ({ text })),
  fc.constantFrom({ reasoning: 'Hmm.' }, CALLS_LOOKUP, { usage: { input: 9, output: 2 } }),
);
const scenarios = fc.record({
  protocol: fc.constantFrom(...PROTOCOLS),
  source: fc.constantFrom(...Object.keys(SOURCES)),
  pieces: fc.array(piece, { minLength: 1, maxLength: 4 }),
  ending: fc.constantFrom('whole', 'whole', 'fail', 'refuse', 'break', 'abort'),
  at: fc.nat(4),
  wrapped: fc.boolean(),
});

/** What differs between any two runs. A message's `run-` id stays told apart from none. */
function stable(value) {
  const text = value instanceof Uint8Array ? new TextDecoder().decode(value) : JSON.stringify(value);
  return text.replace(/[0-9a-f]{8}-[0-9a-f-]{27}/g, 'ID').replace(/"(timestamp|created|created_at)":[^,}]+/g, 'TIME');
}

async function play({ protocol, source, pieces, ending, at }, wrap) {
  const steps = pieces.flatMap((step) => [after(10), step]);
  // Gemini's SDK rejects a second promise that nobody holds when its stream fails or is aborted.
  const how = protocol === 'gemini' && ending !== 'refuse' ? 'whole' : ending;
  const reply =
    how === 'refuse' ? { status: 400 } : [...steps, after(10), ...(how === 'fail' ? [{ fail: 'Overloaded' }] : [])];
  const controller = new AbortController();
  const aborted = how === 'abort' && sleep(at * 10 + 5).then(() => controller.abort());
  provider.server.requests.length = 0;
  const seen = [];
  try {
    const start = () => SOURCES[source](provider.adapter(protocol, 'm', [reply]), controller.signal);
    for await (const chunk of await wrap(start)) if (seen.push(stable(chunk)) > at && how === 'break') break;
  } catch (error) {
    seen.push(`${error.name}: ${error.message}`);
  }
  await Promise.all([aborted, sleep(500)]);
  const requests = provider.server.requests.map(({ path, body, headers }) =>
    stable({ path, body, headers: Object.keys(headers) }),
  );
  return { seen, requests };
}

test('the application gets the same chunks and errors, and the provider the same requests', async () => {
  const property = fc.asyncProperty(scenarios, async (scenario) => {
    tracing.instrumentation.disable();
    const off = await play(scenario, (start) => start());
    tracing.spans.length = 0;
    tracing.instrumentation.enable();
    const on = await play(scenario, (start) => (scenario.wrapped ? traceStream('chat', start) : start()));

    expect(on).toEqual(off);
    expect([...tracing.open]).toEqual([]);
    expect(new Set(tracing.spans).size).toBe(tracing.spans.length);
    expect(tracing.requests().length).toBeLessThanOrEqual(1);
    if (on.requests.length > 0) expect(tracing.requests()).toHaveLength(1);
    // Time that the phases do not explain would show as this.
    for (const span of tracing.requests())
      expect(span.attributes).not.toHaveProperty(['first_text.wait.unattributed_ms']);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 20270102), numRuns: Number(process.env.RUNS ?? 80) });
}, 300_000);
