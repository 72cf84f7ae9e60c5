import { type Fields, fieldsOf, numberOf, stringOf } from '../../../fields.ts';
import type { RequestParameters, RunDetails } from '../../../record/runs.ts';
import { quirksOf } from './quirks.ts';

/** What LangChain works out about a call before it makes it. The parameters may hold secrets, so few are read. */
export interface ModelRequest {
  /** The adapter itself, which a callback does not give. */
  model?: Fields | undefined;
  /** The result of `getLsParams`. A text model has none. */
  lsParams: Fields | undefined;
  /** The result of `invocationParams`. */
  params: Fields | undefined;
  /** The last folder of the class's `lc_namespace`. */
  family: string | undefined;
  /** The `ls_structured_output_format` option, which `withStructuredOutput` sets. */
  outputFormat: unknown;
  /** The `tools` option, which `bindTools` sets. */
  boundTools?: unknown;
}

export function adapterName({ lsParams, family }: ModelRequest): string | undefined {
  const name = stringOf(lsParams?.ls_provider);
  // An adapter that extends OpenAI's, as DeepSeek's does, inherits that name but has a namespace of its own.
  const isInherited = name === 'openai' && family !== undefined && !family.includes('openai');
  return isInherited ? family : (name ?? family);
}

export function readRequest(request: ModelRequest): RunDetails {
  const { lsParams, params = {}, outputFormat } = request;
  const adapter = adapterName(request);
  const quirks = quirksOf(adapter);
  // The parameters are what is sent, and may override the model that the adapter was made with.
  const reported = stringOf(params.model) || stringOf(lsParams?.ls_model_name) || undefined;
  const structured = Boolean(outputFormat) || asksForJson(params);
  return {
    provider: quirks.provider ?? adapter,
    model: quirks.model ? stringOf(quirks.model(reported, request.model)) : reported,
    parameters: readParameters(params, lsParams, structured),
    structured,
  };
}

/** The tools that are sent, in the provider's format. Undefined where the parameters show none. */
export function toolsIn(params: Fields | undefined): readonly unknown[] | undefined {
  const tools = params?.tools ?? fieldsOf(params?.toolConfig)?.tools ?? params?.functions;
  return Array.isArray(tools) ? tools : undefined;
}

function readParameters(params: Fields, lsParams: Fields | undefined, structured: boolean): RequestParameters {
  // Gemini, Bedrock and Ollama keep them in an object of their own.
  const sent = fieldsOf(params.generationConfig ?? params.inferenceConfig ?? params.options) ?? params;
  // What is sent comes first: LangChain's own figure may be the constructor's, which a call's options override.
  const limit = numberOf(
    sent.max_completion_tokens ??
      sent.max_tokens ??
      sent.max_output_tokens ??
      sent.maxTokens ??
      sent.maxOutputTokens ??
      sent.num_predict ??
      lsParams?.ls_max_tokens,
  );
  const choices = numberOf(sent.n ?? sent.candidateCount);
  return {
    temperature: numberOf(sent.temperature ?? lsParams?.ls_temperature),
    // -1 stands for no limit.
    maxTokens: limit !== undefined && limit > 0 ? limit : undefined,
    topP: numberOf(sent.top_p ?? sent.topP),
    topK: numberOf(sent.top_k ?? sent.topK),
    frequencyPenalty: numberOf(sent.frequency_penalty ?? sent.frequencyPenalty),
    presencePenalty: numberOf(sent.presence_penalty ?? sent.presencePenalty),
    seed: numberOf(sent.seed ?? sent.randomSeed),
    choiceCount: choices === 1 ? undefined : choices,
    outputType: structured ? 'json' : formatOf(params)?.type === 'text' ? 'text' : undefined,
  };
}

function formatOf(params: Fields): Fields | undefined {
  return fieldsOf(
    params.response_format ?? params.responseFormat ?? fieldsOf(params.text ?? params.output_config)?.format,
  );
}

function asksForJson(params: Fields): boolean {
  const type = formatOf(params)?.type;
  const mimeType = (fieldsOf(params.generationConfig) ?? params).responseMimeType;
  // Ollama's `format` is the word, or a schema.
  const isOllamas = params.format === 'json' || fieldsOf(params.format) !== undefined;
  return type === 'json_schema' || type === 'json_object' || mimeType === 'application/json' || isOllamas;
}
