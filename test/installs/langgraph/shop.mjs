import { MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';

async function route({ messages }) {
  await new ChatOpenAI({ model: 'router' }).invoke(messages);
  return {};
}

async function respond({ messages }, { writer }) {
  let reply;
  for await (const chunk of await new ChatOpenAI({ model: 'answer' }).stream(messages)) {
    writer({ token: chunk.text });
    reply = reply?.concat(chunk) ?? chunk;
  }
  return { messages: [reply] };
}

export const graph = new StateGraph(MessagesAnnotation)
  .addSequence({ route, respond })
  .addEdge('__start__', 'route')
  .compile();
