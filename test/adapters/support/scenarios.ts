import { PARAMETERS } from './adapters.ts';

// No two counts, nor their sums and differences, are alike, so a search finds each in what an adapter passes on.
const usage = { input: 11_003, output: 3413, cacheRead: 5171, cacheCreation: 2029, reasoning: 3001 };
const plain = {
  id: 'reply-7f3a',
  model: 'served-model-0611',
  text: 'It is in stock.',
  reasoning: '',
  tools: [],
  usage,
};
const full = {
  ...plain,
  reasoning: 'Pondering the shelves',
  tools: [{ id: 'call12345', name: 'stock', args: '{"item":"anorak"}' }],
};
const RETRY_AFTER_MS = 1000;
/** Span times and the server's times are both rounded to the wall clock. */
const CLOCK_SLACK_MS = 5;

/** LangChain's events give these in place of the provider's own words. */
const AFTER_TOOL_CALL = ['tool_use', 'tool_calls', 'stop'];

/**
 * A fact has what the span says, and what is right. `trace` is text whose absence from all that the application
 * was given shows that the adapter dropped the fact. A fact with no `trace` may never be absent.
 */
const fact = (got, right, trace?) => ({ got, right, isRight: [right].flat().includes(got), trace });
/** The digits of a count also turn up by chance inside random ids, which are no trace of it. */
const passedOn = (got, right) => fact(got, right, typeof right === 'number' ? `(?<![\\w.-])${right}(?![\\w-])` : right);

/** A mark is right if it lies between the sending of its part and of the part that `before` names. */
function mark({ call, provider: { sentAt } }, event, part, before, trace?) {
  const time = call.events.find(({ name }) => name === event)?.time;
  const got = time && time[0] * 1e3 + time[1] / 1e6;
  const right = [sentAt[part] ?? sentAt.text, sentAt[before] ?? Number.POSITIVE_INFINITY];
  return { got, right, isRight: got >= right[0] - CLOCK_SLACK_MS && got <= right[1] + CLOCK_SLACK_MS, trace };
}

const finishOf = ({ attributes }) => attributes['gen_ai.response.finish_reasons']?.join();

export const SCENARIOS = {
  'a reply with reasoning, text and a tool call': {
    message: full,
    facts(seen) {
      const { adapter, call, request, provider, error } = seen;
      const of = (name) => call.attributes[name];
      const [finish] = adapter.finish;
      return {
        success: fact(error, undefined),
        status: fact(of('first_text.status'), 'completed'),
        name: fact(call.name, `chat ${adapter.model}`),
        provider: fact(of('gen_ai.provider.name'), adapter.provider),
        model: fact(of('gen_ai.request.model'), adapter.model),
        temperature: fact(of('gen_ai.request.temperature'), PARAMETERS.temperature),
        topP: fact(of('gen_ai.request.top_p'), PARAMETERS.topP),
        maxTokens: fact(of('gen_ai.request.max_tokens'), PARAMETERS.maxTokens),
        stream: fact(of('gen_ai.request.stream') ?? false, provider.isStreamed),
        server: fact(`${of('server.address')}:${of('server.port')}`, `127.0.0.1:${provider.port}`),
        connection: fact(of('first_text.connect_ms') > 0, true),
        attempts: fact(of('first_text.attempts'), provider.requests),
        toolSchemas: fact(of('first_text.tokens.tools') > 5, true),
        responseModel: passedOn(of('gen_ai.response.model'), full.model),
        responseId: fact(of('gen_ai.response.id')?.replace(/^(msg|resp)_/, ''), full.id, full.id),
        finish: fact(finishOf(call), [finish, ...AFTER_TOOL_CALL], `'${finish}'`),
        input: passedOn(of('gen_ai.usage.input_tokens'), usage.input),
        output: passedOn(of('gen_ai.usage.output_tokens'), usage.output),
        requestOutput: fact(request.attributes['first_text.usage.output'], of('gen_ai.usage.output_tokens')),
        cacheRead: passedOn(of('gen_ai.usage.cache_read.input_tokens'), usage.cacheRead),
        cacheCreation: passedOn(of('gen_ai.usage.cache_creation.input_tokens'), usage.cacheCreation),
        reasoningTokens: passedOn(of('gen_ai.usage.reasoning.output_tokens'), usage.reasoning),
        reasoningMark: mark(seen, 'first_reasoning', 'reasoning', provider.isStreamed && 'text', full.reasoning),
        answerMark: mark(seen, 'first_answer_text', 'text', 'tool'),
        // Some adapters keep a tool call back until the reply ends.
        toolMark: mark(seen, 'first_tool_call', 'tool', undefined, 'anorak'),
      };
    },
  },
  'a reply that is cut off': {
    message: { ...plain, isCutOff: true },
    facts: ({ adapter, call }) => ({
      cutOff: fact(finishOf(call), [adapter.finish[1], 'length'], `'${adapter.finish[1]}'`),
    }),
  },
  'a refusal, and a retry if the adapter makes one': {
    message: plain,
    refusal: { status: 503, headers: { 'retry-after': String(RETRY_AFTER_MS / 1000) } },
    facts({ call, request, provider }) {
      const failures = call.events.filter(({ name }) => name === 'failed_attempt').map(({ attributes }) => attributes);
      const isRetried = provider.requests > 1;
      return {
        attempts: fact(call.attributes['first_text.attempts'], provider.requests),
        status: fact(call.attributes['first_text.status'], isRetried ? 'completed' : 'error'),
        refusals: fact(failures.map((failure) => failure['http.response.status_code']).join(), '503'),
        retryAfter: fact(failures[0]?.['first_text.attempt.retry_after_ms'], RETRY_AFTER_MS),
        retryPhase: fact(
          request.attributes['first_text.wait.retry_ms'] > failures[0]?.['first_text.attempt.wait_ms'],
          isRetried,
        ),
      };
    },
  },
  'a failure after some text': {
    message: plain,
    failure: 'The upstream left',
    facts({ call, error }) {
      const status = call.attributes['first_text.status'];
      // An adapter that hides the failure leaves a call that looks complete.
      return {
        failure: fact(status === 'completed' && !error ? undefined : status, 'error', /upstream left|'error'|'ERROR'/),
      };
    },
  },
};
