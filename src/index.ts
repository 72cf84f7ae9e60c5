export {
  type EstimatePromptOptions,
  estimatePrompt,
  type PromptEstimate,
  type PromptInput,
} from './api/estimate-prompt.ts';
export { frameworkStep } from './api/framework-step.ts';
export { type PauseOptions, pauseIO } from './api/pause-io.ts';
export { type RequestHandle, traceRequest } from './api/trace-request.ts';
export { traceStream } from './api/trace-stream.ts';
export type { IoKind, MeasuredAt, MeasuredFrom, Phase, SelectedBy, Status } from './attributes.ts';
export type { TracedStream } from './events/traced-stream.ts';
export { type FirstTextConfig, FirstTextInstrumentation } from './instrumentation.ts';
export { FirstTextHandler } from './observe/langchain/handler.ts';
export type { CountTokens, PromptParts } from './observe/langchain/prompt/measure-prompt.ts';
export type { AnswerFrom, CallInfo, Defaults, RequestOptions } from './options.ts';
export type { Usage } from './record/usage.ts';
export type { CallStats, Stats, TimeStats, TokenStats, UsageTotals } from './stats.ts';
