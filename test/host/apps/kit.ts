import { setImmediate as turn } from 'node:timers/promises';
import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage, AIMessageChunk } from '@langchain/core/messages';
import { ChatGenerationChunk } from '@langchain/core/outputs';
import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { FirstTextInstrumentation } from 'first-text';

// What the programs beside this file share. They run in processes of their own, also on the oldest core.

/** The first argument is `on` or `off`. The SDK runs either way, and keeps only counts. */
export function startTracing(options = {}) {
  const seen = { open: 0, requests: [], calls: 0 };
  const processor = {
    onStart: () => seen.open++,
    onEnd({ name, attributes }) {
      seen.open--;
      if (name.startsWith('chat')) seen.calls++;
      if (attributes['first_text.request']) seen.requests.push(attributes['first_text.status']);
    },
    forceFlush: async () => {},
    shutdown: async () => {},
  };
  new NodeSDK({
    autoDetectResources: false,
    spanProcessors: [processor],
    metricReaders: [],
    logRecordProcessors: [],
    instrumentations: process.argv[2] === 'on' ? [new FirstTextInstrumentation(options)] : [],
  }).start();
  return seen;
}

/** A user's own model. `onCall` is shown what LangChain hands it. */
export class OwnModel extends BaseChatModel {
  constructor(words = ['One', ' two', ' three'], onCall = (_options, _runManager) => {}) {
    super({});
    this.words = words;
    this.onCall = onCall;
  }
  _llmType() {
    return 'own';
  }
  async _generate(_messages, options, runManager) {
    await this.onCall(options, runManager);
    const text = this.words.join('');
    return { generations: [{ text, message: new AIMessage(text) }] };
  }
  async *_streamResponseChunks(_messages, options, runManager) {
    await this.onCall(options, runManager);
    for (const text of this.words) {
      await turn();
      if (text instanceof Error) throw text;
      const chunk = new ChatGenerationChunk({ text, message: new AIMessageChunk(text) });
      yield chunk;
      await runManager?.handleLLMNewToken(text, undefined, undefined, undefined, undefined, { chunk });
    }
  }
}

export const graphOf = (node, options?) =>
  new StateGraph(MessagesAnnotation).addNode('respond', node).addEdge(START, 'respond').compile(options);

export async function all(stream) {
  const chunks = [];
  for await (const chunk of await stream) chunks.push(chunk);
  return chunks;
}
