// Compares the estimate with what providers billed. Usage: tsx test/recorded/prompts.ts FOLDER [--each]
import '../support/loopback-only.ts';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ChatAnthropic } from '@langchain/anthropic';
import { AIMessage, coerceMessageLikeToMessage, ToolMessage } from '@langchain/core/messages';
import { ChatOpenAI } from '@langchain/openai';
import { measurePrompt } from '../../src/observe/langchain/prompt/measure-prompt.ts';
import { baselineTokens } from '../tokens/baseline.ts';

const LIMITS = { median: 0.1, p90: 0.25 };
/** No request is made: the adapters only build their parameters. */
const UNUSED_ADDRESS = 'http://127.0.0.1:9';

const systemMessages = (content) => (content?.length ? [{ role: 'system', content }] : []);
const openAi = (model, fields) =>
  new ChatOpenAI({ model, apiKey: 'unused', configuration: { baseURL: UNUSED_ADDRESS }, ...fields });

function fromResponsesItem(item) {
  if (item.type === 'function_call') {
    const call = { id: item.call_id, name: item.name, args: JSON.parse(item.arguments) };
    return new AIMessage({ content: '', tool_calls: [call] });
  }
  if (item.type === 'function_call_output') return new ToolMessage(item.output, item.call_id);
  return item.role ? { role: item.role, content: item.content } : new AIMessage({ content: [item] });
}

function fromAnthropicMessage({ role, content }) {
  if (typeof content === 'string') return [{ role, content }];
  const results = content.filter(({ type }) => type === 'tool_result');
  const rest = content.filter(({ type }) => type !== 'tool_result');
  const tool_calls = rest
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }) => ({ id, name, args: input }));
  return [
    ...results.map((result) => new ToolMessage({ content: result.content ?? '', tool_call_id: result.tool_use_id })),
    ...(rest.length ? [{ role, content: rest, tool_calls }] : []),
  ];
}

/** For each protocol, the adapter, messages and call options with which an app would have made the request. */
const CALLS = {
  'openai-chat': ({ model, messages, tools, tool_choice, response_format }) => ({
    adapter: openAi(model).completions,
    messages: messages.map((message) => ({ ...message, content: message.content ?? '' })),
    options: { tools, tool_choice, response_format },
  }),
  'openai-responses': ({ model, input, instructions, tools, text }) => ({
    adapter: openAi(model, { useResponsesApi: true }).responses,
    messages: [
      ...systemMessages(instructions),
      ...(typeof input === 'string' ? [input] : input.map(fromResponsesItem)),
    ],
    options: {
      tools: tools?.map(({ type, ...tool }) => (type === 'function' ? { type, function: tool } : { type, ...tool })),
      text,
    },
  }),
  anthropic: ({ model, system, messages, tools, tool_choice, thinking, output_config }) => ({
    adapter: new ChatAnthropic({ model, thinking, apiKey: 'unused', anthropicApiUrl: UNUSED_ADDRESS }),
    messages: [...systemMessages(system), ...messages.flatMap(fromAnthropicMessage)],
    options: { tools, tool_choice, outputConfig: output_config },
  }),
};

function compare({ protocol, request, inputTokens }) {
  const { adapter, messages: likeMessages, options } = CALLS[protocol](request);
  const messages = likeMessages.map(coerceMessageLikeToMessage);
  const params = adapter.invocationParams(options);
  const { ls_model_name: model, ls_provider: provider } = adapter.getLsParams(options);
  const ours = Object.values(measurePrompt({ messages, params, model, provider })).reduce((a, b) => a + b);

  const calls = messages.flatMap((message) => message.tool_calls ?? []).map(({ name, args }) => ({ name, args }));
  const json = [...calls, ...(params.tools ?? [])].map((value) => JSON.stringify(value));
  const baseline = baselineTokens([...messages.map(({ text }) => text), ...json].join(''));
  return { protocol, model, billed: inputTokens, ours, baseline };
}

/** The nearest-rank percentile of the relative error. */
function error(rows, estimate, rank) {
  const errors = rows.map((row) => Math.abs(row[estimate] / row.billed - 1)).sort((a, b) => a - b);
  return errors[Math.ceil(rank * errors.length) - 1];
}

const [folder, flag] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: tsx test/recorded/prompts.ts FOLDER [--each]');
  process.exit(2);
}
const lines = readFileSync(join(folder, 'prompts.jsonl'), 'utf8').trim().split('\n');
const rows = lines.map((line) => compare(JSON.parse(line)));
if (flag === '--each') console.table(rows);

console.log('| Requests | Count | Ours, median | Ours, p90 | Baseline, median | Baseline, p90 |');
console.log('|---|--:|--:|--:|--:|--:|');
for (const name of [...new Set(rows.map(({ protocol }) => protocol)), 'all']) {
  const group = rows.filter(({ protocol }) => name === 'all' || protocol === name);
  const errors = ['ours', 'baseline'].flatMap((estimate) => [0.5, 0.9].map((rank) => error(group, estimate, rank)));
  console.log(`| ${[name, group.length, ...errors.map((value) => `${(value * 100).toFixed(1)}%`)].join(' | ')} |`);
}

if (!(error(rows, 'ours', 0.5) <= LIMITS.median && error(rows, 'ours', 0.9) <= LIMITS.p90)) {
  console.error(`Missed: the limits are ${LIMITS.median * 100}% at the median and ${LIMITS.p90 * 100}% at p90.`);
  process.exitCode = 1;
}
