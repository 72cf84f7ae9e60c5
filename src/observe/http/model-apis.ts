/** `other` is an API that gives only embeddings, images or rankings. */
type Output = 'text' | 'other';

/**
 * The paths at which models are called, each with the provider whose API it is, where only one has it. A call makes
 * other requests too, and those are no attempts: for credentials, a tokenizer, a cache or another tracer.
 */
const PATHS: readonly (readonly [RegExp, Output, provider?: string])[] = [
  [/\/(completions|responses|decisions)$/, 'text', 'openai'],
  [/\/(embeddings|images\/(generations|edits))$/, 'other', 'openai'],
  [/\/v1\/messages$/, 'text', 'anthropic'],
  [/\/model\/.+\/(converse|converse-stream|invoke|invoke-with-response-stream)$/, 'text', 'aws.bedrock'],
  [/\/(publishers|endpoints)\/.+:\w*(predict|generateContent)$/i, 'text', 'gcp.vertex_ai'],
  [/\/publishers\/.+:embedContent$/, 'other', 'gcp.vertex_ai'],
  [/:(stream)?generateContent$/i, 'text', 'gcp.gemini'],
  [/:(embedContent|batchEmbedContents)$/, 'other', 'gcp.gemini'],
  [/\/api\/(chat|generate)$/, 'text', 'ollama'],
  [/\/api\/embed$/, 'other', 'ollama'],
  [/\/v\d\/(chat|generate)$/, 'text'],
  [/\/v\d\/(embed|rerank)$/, 'other'],
];

/** Providers that serve another's API, or one that several have. */
const HOSTS: readonly (readonly [RegExp, provider: string])[] = [
  [/\.(openai|cognitiveservices)\.azure\.com$/, 'azure.ai.openai'],
  [/^api\.mistral\.ai$/, 'mistral_ai'],
  [/^api\.groq\.com$/, 'groq'],
  [/^api\.deepseek\.com$/, 'deepseek'],
  [/^api\.x\.ai$/, 'x_ai'],
  [/^openrouter\.ai$/, 'openrouter'],
  [/^api\.cohere\.(com|ai)$/, 'cohere'],
  [/^api\.voyageai\.com$/, 'voyageai'],
  [/^generativelanguage\.googleapis\.com$/, 'gcp.gemini'],
];

/**
 * Undefined where the URL is not that of a model's API. With `textOnly`, it has to be one that a chat or text model
 * may use: such a call can embed its prompt first, for a semantic cache.
 */
export function modelApiAt(
  { hostname, pathname }: URL,
  textOnly: boolean,
): { provider: string | undefined } | undefined {
  const [, output, provider] = PATHS.find(([pattern]) => pattern.test(pathname)) ?? [];
  if (!output || (textOnly && output === 'other')) return undefined;
  return { provider: HOSTS.find(([pattern]) => pattern.test(hostname))?.[1] ?? provider };
}
