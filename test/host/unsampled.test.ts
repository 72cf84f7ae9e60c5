import { AlwaysOffSampler } from '@opentelemetry/sdk-trace-base';
import { traceStream } from 'first-text';
import { expect, test } from 'vitest';
import { BLANKS_THEN_TEXT, drain, statsOf, useProvider } from '../support/provider.ts';
import { useTracing } from '../support/tracing.ts';
import { useVirtualTime } from '../support/virtual-time.ts';

const tracing = useTracing({ sampler: new AlwaysOffSampler(), metrics: true });
const provider = useProvider();
useVirtualTime();

test('unsampled requests have stats, and count in metrics of low cardinality', async () => {
  const model = provider.model('m', BLANKS_THEN_TEXT, BLANKS_THEN_TEXT, { status: 400 });
  const stats = await statsOf(
    traceStream('chat', () => model.stream('Hi'), {
      isUseful: (text) => text.includes('there'),
      attributes: { user: 'u1' },
    }),
  );
  await drain(model.stream('Hi'));
  await model.invoke('Hi').catch(() => {});

  expect(stats).toMatchObject({ firstAnswerTextMs: 120, wait: { provider: 20, blank: 100 }, tokens: { input: 12 } });
  expect(tracing.spans).toEqual([]);
  const points = Object.fromEntries(
    (await tracing.metrics()).map(({ descriptor, dataPoints }) => [
      descriptor.name,
      dataPoints.map(({ attributes, value }) => [
        Object.values(attributes).join(' '),
        Number((value.sum ?? value).toFixed(3)),
      ]),
    ]),
  );
  expect(points).toEqual({
    'gen_ai.client.operation.duration': [
      ['chat openai m', 0.3],
      ['chat openai m BadRequestError', 0],
    ],
    'gen_ai.client.operation.time_to_first_chunk': [['chat openai m', 0.04]],
    'gen_ai.client.token.usage': [
      ['chat openai m input', 24],
      ['chat openai m output', 6],
    ],
    'first_text.time_to_first_answer_text': [
      ['chat output m openai', 0.12],
      ['ChatOpenAI output m openai', 0.12],
    ],
    'first_text.time_to_first_useful_text': [['chat output m openai', 0.15]],
    'first_text.longest_stall': [
      ['chat output m openai', 0.03],
      ['ChatOpenAI output m openai', 0.03],
    ],
    'first_text.output_speed': [
      ['chat output m openai', 100],
      ['ChatOpenAI output m openai', 100],
    ],
    'first_text.requests': [
      ['chat completed', 1],
      ['ChatOpenAI completed', 1],
      ['ChatOpenAI error', 1],
    ],
  });
});
