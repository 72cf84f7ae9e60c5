import { HttpInstrumentation } from '@opentelemetry/instrumentation-http';
import { beforeAll } from 'vitest';
import {
  loadHttpModules,
  ONLY_THE_CHAT,
  testBesideHttpInstrumentation,
} from './support/beside-http-instrumentation.ts';
import { useChat } from './support/chat.ts';

const chat = useChat();
beforeAll(() => {
  chat.tracing.instrumentation.enable();
  new HttpInstrumentation(ONLY_THE_CHAT);
  loadHttpModules();
});
testBesideHttpInstrumentation(chat);
