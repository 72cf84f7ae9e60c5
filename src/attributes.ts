// Every name that we export, once. Names are separate constants so that the browser's bundle keeps only its own.

export const SCOPE_NAME = 'first-text';
export const VERSION = '0.1.0';

export const STATUSES = [
  'completed',
  'completed_without_answer_text',
  'error',
  'aborted',
  'abandoned',
  'interrupted',
] as const;
export type Status = (typeof STATUSES)[number];

export type SelectedBy = 'selector' | 'output' | 'last_call' | 'guess';
export type MeasuredFrom = 'arrival' | 'wrapper' | 'run';
export type MeasuredAt = 'socket' | 'handover';
export type TokenSource = 'reported' | 'estimated';
export const IO_KINDS = ['retrieval', 'rerank', 'embedding', 'chat', 'image', 'checkpoint', 'other'] as const;
export type IoKind = (typeof IO_KINDS)[number];

export const WAIT_SPAN = 'wait for first text';
export const PAGE_SPAN = 'page submit';
export const REQUEST_ID_HEADER = 'x-request-id';

export const REQUEST = 'first_text.request';
export const REQUEST_ID = 'first_text.request_id';
export const STATUS = 'first_text.status';
export const MEASURED_FROM = 'first_text.measured_from';
export const MEASURED_AT = 'first_text.measured_at';
export const HTTP_ROUTE = 'http.route';
export const COMPRESSED = 'first_text.compressed';
export const CHUNKS = 'first_text.chunks';
export const ERROR_TYPE = 'error.type';
export const IO_KIND = 'first_text.io.kind';
export const NODE = 'first_text.node';
export const CACHED = 'first_text.cached';
export const CALLBACK_MS = 'first_text.callback_ms';
export const CALLBACK_BLANK = 'first_text.callback_blank';
/** Runs past the limit per request, which have no span and are in no total. */
export const DROPPED_RUNS = 'first_text.dropped_runs';

export const MARK = {
  chunk: { event: 'first_chunk', attribute: 'first_text.chunk_ms' },
  reasoning: { event: 'first_reasoning', attribute: 'first_text.reasoning_ms' },
  toolCall: { event: 'first_tool_call', attribute: 'first_text.tool_call_ms' },
  visible: { event: 'first_visible_text', attribute: 'first_text.visible_ms' },
  answer: { event: 'first_answer_text', attribute: 'first_text.answer_ms' },
  useful: { event: 'first_useful', attribute: 'first_text.useful_ms' },
} as const;
export type Mark = keyof typeof MARK;

/** Present on a request that has an `isUseful`, so that "never useful" can be told from "never asked". */
export const USEFUL_CHECKED = 'first_text.useful_checked';

export const ANSWER = {
  selectedBy: 'first_text.answer.selected_by',
  model: 'first_text.answer.model',
  provider: 'first_text.answer.provider',
  node: 'first_text.answer.node',
  spanId: 'first_text.answer.span_id',
} as const;

/** A phase that took no time is absent. Those present add up to the answer mark. */
export const WAIT = {
  retrieval: 'first_text.wait.retrieval_ms',
  tool: 'first_text.wait.tool_ms',
  other_models: 'first_text.wait.other_models_ms',
  io: 'first_text.wait.io_ms',
  retry: 'first_text.wait.retry_ms',
  provider: 'first_text.wait.provider_ms',
  reasoning: 'first_text.wait.reasoning_ms',
  blank: 'first_text.wait.blank_ms',
  delivery: 'first_text.wait.delivery_ms',
  consumer: 'first_text.wait.consumer_ms',
  app: 'first_text.wait.app_ms',
  framework: 'first_text.wait.framework_ms',
  /** Takes the place of `framework` where that cannot be told from work that we cannot see. */
  unattributed: 'first_text.wait.unattributed_ms',
} as const;
export type Phase = keyof typeof WAIT;

/** On a step's span: how much of its request's wait was its own. */
export const WAITED_MS = 'first_text.waited_ms';
/** On a request: the rest of its wait, and the shares of the spans that had to be sent before the wait was known. */
export const WAITED = {
  outside: 'first_text.waited.outside_ms',
  earlySpanIds: 'first_text.waited.early_span_ids',
  earlyMs: 'first_text.waited.early_ms',
} as const;

/** How the text went on after its first piece. */
export const FLOW = {
  stallMs: 'first_text.stall_ms',
  outputTokensPerSecond: 'first_text.output_tokens_per_second',
} as const;

export const PREFIX = {
  changedIn: 'first_text.prefix.changed_in',
  stableTokens: 'first_text.prefix.stable_tokens',
} as const;

export const TIME = {
  io: 'first_text.time.io_ms',
  app: 'first_text.time.app_ms',
  consumer: 'first_text.time.consumer_ms',
  framework: 'first_text.time.framework_ms',
  frameworkShare: 'first_text.time.framework_share',
} as const;

/** `first_text.step.<name>_ms`: compile, checkpoint, serialisation, edge, scheduling and each `frameworkStep`. */
export const STEP_PREFIX = 'first_text.step.';

export const ATTEMPTS = 'first_text.attempts';
export const CONNECT_MS = 'first_text.connect_ms';
export const SERVER = { address: 'server.address', port: 'server.port' } as const;
export const FAILED_ATTEMPT = {
  event: 'failed_attempt',
  number: 'first_text.attempt.number',
  errorType: ERROR_TYPE,
  httpStatus: 'http.response.status_code',
  retryAfterMs: 'first_text.attempt.retry_after_ms',
  waitMs: 'first_text.attempt.wait_ms',
} as const;

export const TOKEN_PART = {
  system: 'first_text.tokens.system',
  tools: 'first_text.tokens.tools',
  history: 'first_text.tokens.history',
  retrieved: 'first_text.tokens.retrieved',
  context: 'first_text.tokens.context',
} as const;
export type TokenPart = keyof typeof TOKEN_PART;

export const TOKENS = {
  toolsUnfiltered: 'first_text.tokens.tools_unfiltered',
  unattributed: 'first_text.tokens.unattributed',
  input: 'first_text.tokens.input',
  inputSource: 'first_text.tokens.input_source',
} as const;

/** `ratioInput` is the input of the calls that reported output: the ratio's numerator, so that ratios can be pooled. */
export const USAGE = {
  input: 'first_text.usage.input',
  inputEstimated: 'first_text.usage.input_estimated',
  output: 'first_text.usage.output',
  ratioInput: 'first_text.usage.ratio_input',
  inputOutputRatio: 'first_text.usage.input_output_ratio',
} as const;

export const LLM_USAGE = {
  input: 'first_text.usage.llm.input',
  inputEstimated: 'first_text.usage.llm.input_estimated',
  output: 'first_text.usage.llm.output',
  ratioInput: 'first_text.usage.llm.ratio_input',
  inputOutputRatio: 'first_text.usage.llm.input_output_ratio',
} as const;

export const IMAGE_USAGE = {
  input: 'first_text.usage.image.input',
  output: 'first_text.usage.image.output',
  ratioInput: 'first_text.usage.image.ratio_input',
  inputOutputRatio: 'first_text.usage.image.input_output_ratio',
  imageTokens: 'first_text.usage.image.image_tokens',
} as const;

export const GROWTH = {
  ratio: 'first_text.context.growth_ratio',
  tokens: 'first_text.context.growth_tokens',
  source: 'first_text.context.growth_source',
} as const;

export const CLIENT = {
  received: 'first_text.client.received_ms',
  dom: 'first_text.client.dom_ms',
  paint: 'first_text.client.paint_ms',
  hidden: 'first_text.client.hidden',
} as const;

/** From the GenAI semantic conventions, v1.41. */
export const GEN_AI = {
  operation: 'gen_ai.operation.name',
  provider: 'gen_ai.provider.name',
  conversationId: 'gen_ai.conversation.id',
  agentName: 'gen_ai.agent.name',
  workflowName: 'gen_ai.workflow.name',
  toolName: 'gen_ai.tool.name',
  toolCallId: 'gen_ai.tool.call.id',
  requestModel: 'gen_ai.request.model',
  stream: 'gen_ai.request.stream',
  responseModel: 'gen_ai.response.model',
  responseId: 'gen_ai.response.id',
  finishReasons: 'gen_ai.response.finish_reasons',
  timeToFirstChunk: 'gen_ai.response.time_to_first_chunk',
  tokenType: 'gen_ai.token.type',
  inputMessages: 'gen_ai.input.messages',
  outputMessages: 'gen_ai.output.messages',
} as const;

export const GEN_AI_REQUEST = {
  temperature: 'gen_ai.request.temperature',
  maxTokens: 'gen_ai.request.max_tokens',
  topP: 'gen_ai.request.top_p',
  topK: 'gen_ai.request.top_k',
  frequencyPenalty: 'gen_ai.request.frequency_penalty',
  presencePenalty: 'gen_ai.request.presence_penalty',
  seed: 'gen_ai.request.seed',
  choiceCount: 'gen_ai.request.choice.count',
  outputType: 'gen_ai.output.type',
} as const;
export type RequestParameter = keyof typeof GEN_AI_REQUEST;

export const GEN_AI_USAGE = {
  input: 'gen_ai.usage.input_tokens',
  output: 'gen_ai.usage.output_tokens',
  cacheRead: 'gen_ai.usage.cache_read.input_tokens',
  cacheCreation: 'gen_ai.usage.cache_creation.input_tokens',
  reasoning: 'gen_ai.usage.reasoning.output_tokens',
} as const;

export const METRIC = {
  duration: 'gen_ai.client.operation.duration',
  firstChunk: 'gen_ai.client.operation.time_to_first_chunk',
  tokenUsage: 'gen_ai.client.token.usage',
  answer: 'first_text.time_to_first_answer_text',
  useful: 'first_text.time_to_first_useful_text',
  stall: 'first_text.longest_stall',
  speed: 'first_text.output_speed',
  requests: 'first_text.requests',
} as const;

/** On metrics: the name given to `traceStream` or `traceRequest`. */
export const REQUEST_NAME = 'first_text.request_name';
