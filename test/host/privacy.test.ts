import { pauseIO, traceStream } from 'first-text';
import { createAgent } from 'langchain';
import { afterEach, expect, test, vi } from 'vitest';
import { MAX_CONTENT } from '../../src/observe/langchain/prompt/content.ts';
import { lookup, SlowRetriever } from '../support/graphs.ts';
import { PROTOCOLS, statsOf, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';

const tracing = useTracing({ metrics: true });
const provider = useProvider();
afterEach(() => vi.unstubAllEnvs());

const MARKER = 'zq7marker';
const leak = () => {
  throw new Error(`Failed on ${MARKER}`);
};
const exported = async () =>
  JSON.stringify([
    tracing.spans.map(({ name, attributes, events, status, links }) => [name, attributes, events, status, links]),
    await tracing.metrics(),
    tracing.takeWarnings(),
  ]);

test.each(PROTOCOLS)(
  '%s: a marker in prompts, tools, documents, headers and errors is in no span, metric or diagnostic',
  async (protocol) => {
    const headers = { authorization: MARKER, cookie: MARKER, 'x-request-id': `${MARKER} said the user` };
    const callsTool = [
      { reasoning: MARKER },
      { text: MARKER },
      { tool: { name: 'lookup', args: `{"id":7,"note":"${MARKER}"}` } },
    ];
    const fields = {
      apiKey: MARKER,
      customHeaders: headers,
      clientOptions: { defaultHeaders: headers },
      metadata: { note: MARKER },
    };
    const tools = [lookup(leak, { description: MARKER })];
    const chat = (...replies) =>
      statsOf(
        traceStream(
          'chat',
          async () => {
            await new SlowRetriever(0, [MARKER]).invoke(MARKER);
            await pauseIO('db', leak).catch(() => {});
            const agent = createAgent({
              model: provider.adapter(protocol, 'm', replies, fields),
              tools,
              systemPrompt: MARKER,
            });
            return agent.stream(
              { messages: [['user', MARKER]] },
              { streamMode: 'messages', tags: [MARKER], metadata: { user: MARKER } },
            );
          },
          { headers, isUseful: leak, countTokens: leak, allTools: tools },
        ),
      );
    const stats = [
      await chat(callsTool, [{ text: MARKER }]),
      await chat(protocol === 'gemini' ? { status: 400 } : [{ text: MARKER }, { fail: MARKER }]),
    ];

    expect(stats.map(({ status }) => status)).toEqual(['completed', 'error']);
    const all = await exported();
    expect(all).toContain('execute_tool lookup');
    expect(all).toContain('first_text.requests');
    expect(all + JSON.stringify(stats)).not.toContain(MARKER);
  },
);

const content = () => ['input', 'output'].map((side) => tracing.one('chat m').attributes[`gen_ai.${side}.messages`]);
const call = (prompt) => provider.model('m', [{ text: 'Sent to ann@example.com' }]).invoke(prompt);

test("content is opt-in, in the convention's format, and goes through redact", async () => {
  tracing.instrumentation.setConfig({ captureContent: true, redact: (text) => text.replace(/\w+@[\w.]+/g, '[email]') });
  await call([
    ['system', 'Be brief.'],
    { role: 'assistant', content: '', tool_calls: [{ id: 'c1', name: 'mail', args: { to: 'ann@example.com' } }] },
    { role: 'tool', tool_call_id: 'c1', content: 'Mailed ann@example.com' },
    {
      role: 'user',
      content: [
        { type: 'text', text: 'And this?' },
        { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } },
      ],
    },
  ]);

  expect(content().map((json) => JSON.parse(json))).toEqual([
    [
      { role: 'system', parts: [{ type: 'text', content: 'Be brief.' }] },
      { role: 'assistant', parts: [{ type: 'tool_call', id: 'c1', name: 'mail', arguments: { to: '[email]' } }] },
      { role: 'tool', parts: [{ type: 'tool_call_response', id: 'c1', response: 'Mailed [email]' }] },
      { role: 'user', parts: [{ type: 'text', content: 'And this?' }] },
    ],
    [{ role: 'assistant', parts: [{ type: 'text', content: 'Sent to [email]' }], finish_reason: 'stop' }],
  ]);
});

test('the standard variable turns content on, and it is bounded', async () => {
  vi.stubEnv('OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT', 'true');
  tracing.instrumentation.setConfig({});
  await call('long '.repeat(100_000));

  expect(JSON.parse(content()[0])[0].parts[0].content).toHaveLength(MAX_CONTENT + 1);
});

test.each([
  ['throws on the reply alone', (text) => (text.includes('@') ? leak() : text)],
  ['returns nothing', () => undefined],
])('if redact %s, no content is exported', async (_name, redact) => {
  tracing.instrumentation.setConfig({ captureContent: true, redact });
  await call('Hi');

  expect(content()).toEqual([undefined, undefined]);
  expect(tracing.takeWarnings()).toEqual([expect.stringContaining('redact threw')]);
});
