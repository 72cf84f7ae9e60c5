/**
 * The paths at which models are called, each with the provider whose API it is, where only one has it. A call makes
 * other requests too, and those are no attempts: for credentials, a tokenizer, a cache or another tracer.
 */
const PATHS: readonly (readonly [RegExp, provider?: string])[] = [
  [/\/(completions|responses|embeddings|decisions|images\/(generations|edits))$/, 'openai'],
  [/\/v1\/messages$/, 'anthropic'],
  [/\/model\/.+\/(converse|converse-stream|invoke|invoke-with-response-stream)$/, 'aws.bedrock'],
  [/\/publishers\/.+:\w+$/, 'gcp.vertex_ai'],
  [/:((stream)?generateContent|embedContent|batchEmbedContents)$/i, 'gcp.gemini'],
  [/\/api\/(chat|generate|embed)$/, 'ollama'],
  [/\/v\d\/(chat|generate|embed|rerank)$/],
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

/** Undefined where the URL is not that of a model's API. */
export function modelApiAt({ hostname, pathname }: URL): { provider: string | undefined } | undefined {
  const byPath = PATHS.find(([pattern]) => pattern.test(pathname));
  return byPath && { provider: (HOSTS.find(([pattern]) => pattern.test(hostname)) ?? byPath)[1] };
}
