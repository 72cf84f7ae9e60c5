const line = (event_type, fields) =>
  `${JSON.stringify({ is_finished: event_type === 'stream-end', event_type, ...fields })}\n`;

/** Cohere's chat API, version 1, which is what the adapter speaks. It has no reasoning. */
export function cohereWire({ id, text, tools, usage, isCutOff }) {
  const tool_calls = tools.map(({ name, args }) => ({ name, parameters: JSON.parse(args) }));
  const tokens = { input_tokens: usage.input, output_tokens: usage.output };
  const finish_reason = isCutOff ? 'MAX_TOKENS' : 'COMPLETE';
  const whole = {
    response_id: id,
    generation_id: 'generation-1',
    text,
    tool_calls,
    finish_reason,
    meta: { tokens, billed_units: tokens },
  };
  return {
    contentType: 'application/stream+json',
    send(content) {
      if (content.reasoning) return '';
      if (content.tool) return line('tool-calls-generation', { tool_calls });
      return line('stream-start', { generation_id: whole.generation_id }) + line('text-generation', content);
    },
    fail: () => line('stream-end', { finish_reason: 'ERROR', response: { text, finish_reason: 'ERROR' } }),
    end: () => line('stream-end', { finish_reason, response: whole }),
    whole: () => whole,
  };
}
