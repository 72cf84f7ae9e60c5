import { type Fields, fieldsOf, isFields, stringOf } from '../../../fields.ts';
import type { MessageSink } from '../../../record/text/transcript.ts';

export function readMessage(message: Fields, sink: MessageSink): void {
  const { content, tool_call_chunks: parts, tool_calls: calls } = message;
  const more = fieldsOf(message.additional_kwargs);
  const reasoning = more?.reasoning_content ?? more?.reasoning;
  if (typeof reasoning === 'string') sink.reasoning(reasoning);

  if (typeof content === 'string') sink.text(content);
  else if (Array.isArray(content)) for (const block of content) readBlock(block, sink);

  if (Array.isArray(parts) && parts.length > 0) for (const part of parts) readToolCall(part, sink);
  else if (Array.isArray(calls)) for (const call of calls) readToolCall(call, sink);
}

/** One event of LangChain's content-block protocol, which `streamEvents` v3 uses in place of chunks. */
export function readModelEvent(event: Fields, sink: MessageSink): void {
  const block = fieldsOf(event.event === 'content-block-start' ? event.content : event.delta);
  if (!block) {
    // As events, the Responses API's phase is only in the provider's own announcement of the item.
    const phase = event.name === 'response.output_item.added' && fieldsOf(fieldsOf(event.payload)?.item)?.phase;
    if (typeof phase === 'string') sink.commentary(phase === 'commentary');
    return;
  }
  if (block.type === 'tool_call_chunk' || block.type === 'tool_call' || block.type === 'tool-call-delta') {
    readToolCall(block, sink);
  } else readBlock(block, sink);
}

function readToolCall(call: unknown, sink: MessageSink): void {
  if (!isFields(call)) return;
  const args = isFields(call.args) ? JSON.stringify(call.args) : stringOf(call.args);
  sink.toolCall(stringOf(call.name) || undefined, args ?? '');
}

function readBlock(block: unknown, sink: MessageSink): void {
  if (typeof block === 'string') sink.text(block);
  if (!isFields(block)) return;
  switch (block.type) {
    case 'text':
    case 'text-delta':
    case 'text_delta': {
      const phase = block.phase ?? fieldsOf(block.extras)?.phase;
      // OpenAI's Responses API names the phase once, before the text that it applies to.
      if (typeof phase === 'string') sink.commentary(phase === 'commentary');
      // As events, Mistral's blocks come where the text should be.
      if (Array.isArray(block.text)) for (const inner of block.text) readBlock(inner, sink);
      if (typeof block.text !== 'string') return;
      if (block.thought === true) sink.reasoning(block.text);
      else sink.text(block.text);
      return;
    }
    case 'reasoning':
    case 'reasoning-delta':
    case 'reasoning_content':
    case 'thinking':
      sink.reasoning(textIn(block.reasoning ?? block.thinking ?? block.reasoningText ?? block.summary ?? block.text));
      return;
    case 'server_tool_use':
    case 'server_tool_call':
    case 'server_tool_call_chunk':
    case 'executableCode':
      sink.serverTool(stringOf(block.name) ?? block.type);
  }
}

/** Reasoning is a string, an object with a `text`, or a list of those. */
function textIn(reasoning: unknown): string {
  if (Array.isArray(reasoning)) return reasoning.map(textIn).join('');
  return stringOf(isFields(reasoning) ? reasoning.text : reasoning) ?? '';
}
