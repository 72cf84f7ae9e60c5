import { argumentsOf, eventFrame, type Message, piecesOf, type Wire } from './script.ts';

/** Anthropic Messages. The protocol always carries usage, so a script without it reports zeros. */
export function anthropicWire({ id, model, text, reasoning, tools, usage, isCutOff }: Message): Wire {
  const head = { id: `msg_${id}`, type: 'message', role: 'assistant', model };
  const ending = tools.length > 0 ? 'tool_use' : 'end_turn';
  const stop = { stop_reason: isCutOff ? 'max_tokens' : ending, stop_sequence: null };
  const cached = usage?.cacheRead ?? 0;
  const input = {
    input_tokens: (usage?.input ?? 0) - cached - (usage?.cacheCreation ?? 0),
    cache_read_input_tokens: cached,
    cache_creation_input_tokens: usage?.cacheCreation,
  };
  const output = { output_tokens: usage?.output ?? 0 };
  let start = eventFrame('message_start', { message: { ...head, content: [], usage: { ...input, output_tokens: 0 } } });
  let openType: string | undefined;
  let index = -1;
  let toolsSent = 0;

  function afterStart(frames: string): string {
    const all = start + frames;
    start = '';
    return all;
  }

  const closeBlock = (): string => (openType ? eventFrame('content_block_stop', { index }) : '');

  function block<Block extends { type: string }>(empty: Block, deltas: object[]): string {
    let frames = '';
    if (empty.type !== openType || empty.type === 'tool_use') {
      frames = closeBlock() + eventFrame('content_block_start', { index: ++index, content_block: empty });
      openType = empty.type;
    }
    return afterStart(frames + deltas.map((delta) => eventFrame('content_block_delta', { index, delta })).join(''));
  }

  return {
    contentType: 'text/event-stream',
    send(content) {
      if ('text' in content) {
        return block({ type: 'text', text: '' }, content.text ? [{ type: 'text_delta', text: content.text }] : []);
      }
      if ('reasoning' in content) {
        return block({ type: 'thinking', thinking: '' }, [{ type: 'thinking_delta', thinking: content.reasoning }]);
      }
      return block(
        { type: 'tool_use', id: tools[toolsSent++]?.id, name: content.tool.name, input: {} },
        piecesOf(content.tool).map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
      );
    },
    fail: (message) => afterStart(eventFrame('error', { error: { type: 'overloaded_error', message } })),
    end: () =>
      afterStart(
        closeBlock() + eventFrame('message_delta', { delta: stop, usage: output }) + eventFrame('message_stop'),
      ),
    whole: () => ({
      ...head,
      ...stop,
      content: [
        ...(reasoning ? [{ type: 'thinking', thinking: reasoning, signature: 'scripted' }] : []),
        ...(text ? [{ type: 'text', text }] : []),
        ...tools.map((tool) => ({
          type: 'tool_use',
          id: tool.id,
          name: tool.name,
          input: JSON.parse(argumentsOf(tool)),
        })),
      ],
      usage: { ...input, ...output },
    }),
  };
}
