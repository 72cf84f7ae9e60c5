import { argumentsOf, type Message, type ToolCall, type Wire } from './script.ts';

const line = (data: object): string => `${JSON.stringify(data)}\n`;
const callOf = (tool: ToolCall): object => ({
  function: { name: tool.name, arguments: JSON.parse(argumentsOf(tool)) },
});

/** Ollama `/api/chat`. A tool call comes whole. */
export function ollamaWire({ model, text, reasoning, tools, usage, isCutOff }: Message): Wire {
  const done = {
    done: true,
    done_reason: isCutOff ? 'length' : 'stop',
    prompt_eval_count: usage?.input,
    eval_count: usage?.output,
  };
  const chunk = (fields: object): object => ({
    model,
    message: { role: 'assistant', content: '', ...fields },
    done: false,
  });

  return {
    contentType: 'application/x-ndjson',
    send(content) {
      if ('text' in content) return line(chunk({ content: content.text }));
      if ('reasoning' in content) return line(chunk({ thinking: content.reasoning }));
      return line(chunk({ tool_calls: [callOf(content.tool)] }));
    },
    fail: (message) => line({ error: message }),
    end: () => line({ ...chunk({}), ...done }),
    whole: () => ({ ...chunk({ content: text, thinking: reasoning, tool_calls: tools.map(callOf) }), ...done }),
  };
}
