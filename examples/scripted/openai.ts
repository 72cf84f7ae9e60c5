import { argumentsOf, dataFrame, type Message, piecesOf, type Wire } from './script.ts';

/** OpenAI Chat Completions. */
export function openaiWire({ id, model, text, reasoning, tools, usage, isCutOff }: Message): Wire {
  const head = { id, model, created: 0 };
  const ending = tools.length > 0 ? 'tool_calls' : 'stop';
  const finish = isCutOff ? 'length' : ending;
  const counts = usage && {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cacheRead },
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
  };
  let role: string | undefined = 'assistant';
  let toolsSent = 0;

  function chunk(delta: object, finishReason: string | null = null): string {
    const choices = [{ index: 0, delta: { role, ...delta }, finish_reason: finishReason }];
    role = undefined;
    return dataFrame({ ...head, object: 'chat.completion.chunk', choices });
  }

  return {
    contentType: 'text/event-stream',
    send(content) {
      if ('text' in content) return chunk({ content: content.text });
      if ('reasoning' in content) return chunk({ reasoning_content: content.reasoning });
      const index = toolsSent++;
      const opening = { id: tools[index]?.id, type: 'function', function: { name: content.tool.name, arguments: '' } };
      return [opening, ...piecesOf(content.tool).map((piece) => ({ function: { arguments: piece } }))]
        .map((call) => chunk({ tool_calls: [{ index, ...call }] }))
        .join('');
    },
    fail: (message) => dataFrame({ error: { message, type: 'server_error' } }),
    end() {
      const usageFrame = counts ? dataFrame({ ...head, choices: [], usage: counts }) : '';
      return `${chunk({}, finish)}${usageFrame}data: [DONE]\n\n`;
    },
    whole() {
      const calls = tools.map((tool) => ({
        id: tool.id,
        type: 'function',
        function: { name: tool.name, arguments: argumentsOf(tool) },
      }));
      const message = {
        role,
        content: text,
        reasoning_content: reasoning || undefined,
        tool_calls: calls.length > 0 ? calls : undefined,
      };
      const choices = [{ index: 0, message, finish_reason: finish }];
      return { ...head, object: 'chat.completion', choices, usage: counts };
    },
  };
}
