import { FakeListChatModel } from '@langchain/core/utils/testing';
import { LangfuseSpanProcessor } from '@langfuse/otel';
import { InMemorySpanExporter } from '@opentelemetry/sdk-trace-base';
import { traceRequest } from 'first-text';
import { expect, test } from 'vitest';
import { startTracing } from './support/tracing.ts';

const exporter = new InMemorySpanExporter();
const langfuse = new LangfuseSpanProcessor({
  exporter,
  publicKey: 'dummy',
  secretKey: 'dummy',
  baseUrl: 'http://127.0.0.1:9',
});
const traced = startTracing(langfuse);

test("Langfuse's default span processor passes the request's span, and its call's", async () => {
  await traced(() => traceRequest('support', () => new FakeListChatModel({ responses: ['Hi'] }).invoke('Hello?')));
  await langfuse.forceFlush();

  expect(
    exporter
      .getFinishedSpans()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['chat', 'request support']);
});
