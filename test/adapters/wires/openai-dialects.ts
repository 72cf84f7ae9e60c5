import { openaiWire } from '../../../examples/scripted/openai.ts';
import { dataFrame } from '../../../examples/scripted/script.ts';
import { rewritten } from './rewritten.ts';

/**
 * Chat Completions as one provider speaks it. `reasoning` gives the fields that carry reasoning, `counts` its usage,
 * and `finish` the events that end a stream, from the finishing event and the usage.
 */
const dialect =
  ({
    reasoning = (text) => ({ reasoning_content: text }),
    counts = (usage) => usage,
    finish = (event, usage) => ({ ...event, usage }),
  }) =>
  (message) => {
    const usage = counts(openaiWire(message).whole().usage);
    return rewritten(openaiWire(message), (event, isStreamed) => {
      const [choice] = event.choices ?? [];
      if (!choice) return event.error ? event : [];
      const key = isStreamed ? 'delta' : 'message';
      const { reasoning_content: thought, ...said } = choice[key];
      choice[key] = { ...said, ...(thought && reasoning(thought, said)) };
      if (!isStreamed) return { ...event, usage };
      return choice.finish_reason ? finish(event, usage) : event;
    });
  };

const usageAfter = (event, usage) => [event, { ...event, choices: [], usage }];

/** OpenAI itself counts reasoning, and never shows it. */
export const completionsWire = (message) => {
  const wire = openaiWire({ ...message, reasoning: '' });
  return { ...wire, send: (content) => ('reasoning' in content ? '' : wire.send(content)) };
};

/** Azure opens a stream with its content filter's verdict, in an event with an empty id and model. */
export function azureWire(message) {
  const wire = completionsWire(message);
  const verdict = dataFrame({ id: '', model: '', object: '', created: 0, choices: [], prompt_filter_results: [] });
  return { ...wire, send: (content) => ('text' in content ? verdict : '') + wire.send(content) };
}

export const deepseekWire = dialect({
  counts: (usage) => {
    const hit = usage.prompt_tokens_details.cached_tokens;
    return { ...usage, prompt_cache_hit_tokens: hit, prompt_cache_miss_tokens: usage.prompt_tokens - hit };
  },
});

/** xAI leaves reasoning out of `completion_tokens`, though not out of the total. */
export const xaiWire = dialect({
  counts: (usage) => ({
    ...usage,
    completion_tokens: usage.completion_tokens - usage.completion_tokens_details.reasoning_tokens,
  }),
  finish: usageAfter,
});

export const groqWire = dialect({
  reasoning: (text) => ({ reasoning: text }),
  finish: (event, usage) => ({ ...event, x_groq: { id: 'req_1', usage } }),
});

/** OpenRouter finishes twice, the second time with the usage. A failure is a finish too. */
export function openrouterWire(message) {
  const wire = dialect({
    reasoning: (text) => ({ reasoning: text, reasoning_details: [{ type: 'reasoning.text', text, index: 0 }] }),
    finish: (event, usage) => [event, { ...event, usage }],
  })(message);
  const choices = [{ index: 0, delta: { content: '' }, finish_reason: 'error' }];
  const fail = (text) =>
    dataFrame({ id: message.id, model: message.model, error: { code: 502, message: text }, choices });
  return { ...wire, fail };
}

/** Mistral's reasoning is a block of the content, and a tool call comes whole. */
export function mistralWire(message) {
  const wire = dialect({
    reasoning: (text, { content }) => ({
      content: [
        { type: 'thinking', thinking: [{ type: 'text', text }] },
        ...(content ? [{ type: 'text', text: content }] : []),
      ],
    }),
    counts: ({ prompt_tokens, completion_tokens, total_tokens }) => ({
      prompt_tokens,
      completion_tokens,
      total_tokens,
    }),
  })(message);
  const event = (delta, finish_reason) =>
    dataFrame({ id: message.id, model: message.model, choices: [{ index: 0, delta, finish_reason }] });
  const call = ({ id, name, args }) => ({ tool_calls: [{ index: 0, id, function: { name, arguments: args } }] });
  return {
    ...wire,
    send: (content) => ('tool' in content ? event(call(content.tool), null) : wire.send(content)),
    fail: () => event({ content: '' }, 'error'),
  };
}
