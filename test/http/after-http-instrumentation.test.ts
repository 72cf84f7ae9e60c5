import { HttpInstrumentation } from '@opentelemetry/instrumentation-http';
import {
  loadHttpModules,
  ONLY_THE_CHAT,
  testBesideHttpInstrumentation,
} from './support/beside-http-instrumentation.ts';
import { useChat } from './support/chat.ts';

const instrumentations = [new HttpInstrumentation(ONLY_THE_CHAT)];
loadHttpModules();
testBesideHttpInstrumentation(useChat({ instrumentations }));
