import { MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { traceRequest } from 'first-text';

const QUESTION = [{ role: 'user', content: 'Is the jacket in stock?' }];

async function drain(stream, see) {
  // Awaiting a model's own events would give the finished message.
  for await (const chunk of Symbol.asyncIterator in stream ? stream : await stream) see(chunk);
}

function graphOf(model, see) {
  const reply = async ({ messages }) => ({ messages: [see(await model.invoke(messages))] });
  return new StateGraph(MessagesAnnotation).addNode('reply', reply).addEdge('__start__', 'reply').compile();
}

// Inside a request the call has a span of its own, whose marks are the model's and not the hand-over's.
const invoke = (model, see) => traceRequest('invoke', async () => see(await model.invoke(QUESTION)));

/** The ways to call a model. `see` is given all that the application gets back. */
export const WAYS = {
  invoke: { call: invoke },
  streaming: { call: invoke, fields: { streaming: true } },
  stream: { call: (model, see) => drain(model.stream(QUESTION), see) },
  messages: {
    call: (model, see) => drain(graphOf(model, see).stream({ messages: QUESTION }, { streamMode: 'messages' }), see),
  },
  v2: { call: (model, see) => drain(model.streamEvents(QUESTION, { version: 'v2' }), see) },
  v3: { call: (model, see) => drain(graphOf(model, see).streamEvents({ messages: QUESTION }, { version: 'v3' }), see) },
  // Only a model itself has this method: neither one with tools bound to it nor `initChatModel`'s.
  events: { isUnbound: true, call: (model, see, tools) => drain(model.streamEvents(QUESTION, { tools }), see) },
};
