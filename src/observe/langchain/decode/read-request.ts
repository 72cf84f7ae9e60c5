import { type Fields, fieldsOf, numberOf, stringOf } from '../../../fields.ts';
import type { RunDetails } from '../../../record/runs.ts';

/** LangChain's names for the providers that the GenAI convention names otherwise. */
const PROVIDERS = new Map([
  ['google_genai', 'gcp.gemini'],
  ['google_vertexai', 'gcp.vertex_ai'],
  ['azure', 'azure.ai.openai'],
  ['amazon_bedrock', 'aws.bedrock'],
  ['mistral', 'mistral_ai'],
  ['xai', 'x_ai'],
]);

/** What LangChain works out about a call before it makes it. The parameters may hold secrets, so few are read. */
export interface ModelRequest {
  /** The result of `getLsParams`. A text model has none. */
  lsParams: Fields | undefined;
  /** The result of `invocationParams`. */
  params: Fields | undefined;
  /** The last folder of the class's `lc_namespace`. */
  family: string | undefined;
  /** The `ls_structured_output_format` option, which `withStructuredOutput` sets. */
  outputFormat: unknown;
}

export function adapterName({ lsParams, family }: ModelRequest): string | undefined {
  return stringOf(lsParams?.ls_provider) ?? family;
}

export function readRequest(request: ModelRequest): RunDetails {
  const { lsParams, params, outputFormat } = request;
  const adapter = adapterName(request);
  const format = fieldsOf(params?.response_format ?? fieldsOf(params?.text)?.format)?.type;
  return {
    provider: adapter && (PROVIDERS.get(adapter) ?? adapter),
    model: stringOf(lsParams?.ls_model_name) || stringOf(params?.model) || undefined,
    temperature: numberOf(lsParams?.ls_temperature),
    maxTokens: numberOf(lsParams?.ls_max_tokens),
    structured: Boolean(outputFormat) || format === 'json_schema' || format === 'json_object',
  };
}
