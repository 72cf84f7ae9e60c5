import { argumentsOf, eventFrame, type Message, piecesOf, type Wire } from './script.ts';

/** OpenAI Responses. */
export function responsesWire({ id, model, text, reasoning, tools, usage, isCutOff }: Message): Wire {
  const head = { id: `resp_${id}`, object: 'response', created_at: 0, model };
  const thought = { id: `rs_${id}`, type: 'reasoning', summary: [{ type: 'summary_text', text: reasoning }] };
  const answer = {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    content: [{ type: 'output_text', text, annotations: [] }],
  };
  const calls = tools.map((tool) => ({
    id: `fc_${tool.id}`,
    type: 'function_call',
    call_id: tool.id,
    name: tool.name,
    arguments: argumentsOf(tool),
  }));
  const whole = {
    ...head,
    status: isCutOff ? 'incomplete' : 'completed',
    incomplete_details: isCutOff ? { reason: 'max_output_tokens' } : undefined,
    output: [...(reasoning ? [thought] : []), ...(text ? [answer] : []), ...calls],
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      input_tokens_details: { cached_tokens: usage.cacheRead },
      output_tokens_details: { reasoning_tokens: usage.reasoning },
    },
  };
  const opened: { id?: string }[] = [];
  let created = eventFrame('response.created', { response: { ...head, status: 'in_progress', output: [] } });
  let toolsSent = 0;

  function afterCreated(frames: string): string {
    const all = created + frames;
    created = '';
    return all;
  }

  /** Announces the item, empty, before its first delta. */
  function deltas(item: { id?: string }, emptied: object, type: string, pieces: string[]): string {
    const isNew = !opened.includes(item);
    if (isNew) opened.push(item);
    const place = { output_index: opened.indexOf(item), item_id: item.id, content_index: 0, summary_index: 0 };
    const added = isNew ? eventFrame('response.output_item.added', { ...place, item: { ...item, ...emptied } }) : '';
    return afterCreated(
      added + pieces.map((delta) => eventFrame(`response.${type}.delta`, { ...place, delta })).join(''),
    );
  }

  return {
    contentType: 'text/event-stream',
    send(content) {
      if ('text' in content) return deltas(answer, { content: [] }, 'output_text', [content.text]);
      if ('reasoning' in content)
        return deltas(thought, { summary: [] }, 'reasoning_summary_text', [content.reasoning]);
      return deltas(calls[toolsSent++] ?? {}, { arguments: '' }, 'function_call_arguments', piecesOf(content.tool));
    },
    fail: (message) => afterCreated(eventFrame('error', { error: { type: 'server_error', message } })),
    end: () => afterCreated(eventFrame(`response.${whole.status}`, { response: whole })),
    whole: () => whole,
  };
}
