import { ChatAnthropic } from '@langchain/anthropic';

await new ChatAnthropic({ model: 'claude-haiku-4-5', apiKey: 'dummy', anthropicApiUrl: process.argv[2] }).invoke(
  'Hello?',
);
