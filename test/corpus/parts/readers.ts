import type { App } from '../shape.ts';
import { chat } from './shop.ts';

// The usual ways to read a run. Each returns an application.

const isAssistantText = (message) => message?.type === 'ai' && message.text !== '';

/** `invoke`, and then the part of the result that `pick` names. */
export function byInvoke(runnable, input = chat(), pick = (result) => result.messages.at(-1).text): App {
  return async (show) => show(pick(await runnable.invoke(input)));
}

/** A chain's stream of strings. */
export function byStream(chain, input): App {
  return async (show) => {
    for await (const text of await chain.stream(input)) show(text);
  };
}

/** `messages` mode: the assistant's text, from the calls whose metadata `keep` accepts. */
export function byMessages(graph, keep = (_metadata) => true, { input = chat(), subgraphs = false } = {}): App {
  return async (show) => {
    for await (const chunk of await graph.stream(input, { streamMode: 'messages', subgraphs })) {
      const [message, metadata] = subgraphs ? chunk[1] : chunk;
      if (isAssistantText(message) && keep(metadata)) show(message.text);
    }
  };
}

export function fromNodes(...nodes) {
  return (metadata) => nodes.includes(metadata.langgraph_node);
}

/** `updates` mode: whatever text `pick` finds in each update. */
export function byUpdates(graph, pick, input = chat()): App {
  return async (show) => {
    for await (const update of await graph.stream(input, { streamMode: 'updates' })) {
      const text = pick(update);
      if (text) show(text);
    }
  };
}

/** `values` mode: the last message, once, if it is the assistant's. */
export function byValues(graph): App {
  return async (show) => {
    let shownId;
    for await (const { messages } of await graph.stream(chat(), { streamMode: 'values' })) {
      const last = messages.at(-1);
      if (!isAssistantText(last) || last.id === shownId) continue;
      shownId = last.id;
      show(last.text);
    }
  };
}

/** `streamEvents` v2: the tokens of the model events that `keep` accepts. */
export function byEventsV2(runnable, keep = (_event) => true, input = chat()): App {
  return async (show) => {
    for await (const event of runnable.streamEvents(input, { version: 'v2' })) {
      if (event.event === 'on_chat_model_stream' && event.data.chunk.text && keep(event)) show(event.data.chunk.text);
    }
  };
}

/** `streamEvents` v3: the text of the messages that `keep` accepts. */
export function byEventsV3(graph, keep = (_message) => true, input = chat()): App {
  return async (show) => {
    const run = await graph.streamEvents(input, { version: 'v3' });
    for await (const message of run.messages) {
      if (keep(message)) for await (const text of message.text) show(text);
    }
  };
}
