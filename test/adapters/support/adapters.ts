import { BedrockRuntimeClient } from '@aws-sdk/client-bedrock-runtime';
import { ChatAnthropic } from '@langchain/anthropic';
import { ChatBedrockConverse } from '@langchain/aws';
import { ChatCohere } from '@langchain/cohere';
import { ChatDeepSeek } from '@langchain/deepseek';
import { ChatGoogle } from '@langchain/google';
import { GoogleAbstractedFetchClient } from '@langchain/google-common';
import { ChatGoogleGenerativeAI } from '@langchain/google-genai';
import { ChatVertexAI } from '@langchain/google-vertexai';
import { ChatGroq } from '@langchain/groq';
import { ChatMistralAI } from '@langchain/mistralai';
import { ChatOllama } from '@langchain/ollama';
import { AzureChatOpenAI, ChatOpenAI } from '@langchain/openai';
import { ChatOpenRouter } from '@langchain/openrouter';
import { ChatXAI, ChatXAIResponses } from '@langchain/xai';
import { CohereClient } from 'cohere-ai';
import { initChatModel } from 'langchain';
import { anthropicWire } from '../../../examples/scripted/anthropic.ts';
import { ollamaWire } from '../../../examples/scripted/ollama.ts';
import { responsesWire } from '../../../examples/scripted/responses.ts';
import { bedrockWire } from '../wires/bedrock.ts';
import { cohereWire } from '../wires/cohere.ts';
import { runningTotalsWire, vertexWire } from '../wires/gemini.ts';
import {
  azureWire,
  completionsWire,
  deepseekWire,
  groqWire,
  mistralWire,
  openrouterWire,
  xaiWire,
} from '../wires/openai-dialects.ts';

export const PARAMETERS = { temperature: 0.25, topP: 0.75, maxTokens: 4000 };

// The Vertex adapter ignores a local endpoint, so its client is one that sends to the address in the dummy key.
class LocalGoogleClient extends GoogleAbstractedFetchClient {
  clientType = 'gauth';
  getProjectId = async () => 'dummy';

  constructor(url) {
    super();
    this.url = url;
  }

  request(options) {
    const { pathname, search } = new URL(options.url);
    return this._request(this.url + pathname + search, options, {});
  }
}
ChatVertexAI.prototype.buildClient = ({ apiKey }) => new LocalGoogleClient(apiKey);

const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };
const openai = { model: 'gpt-4o', provider: 'openai', init: 'openai', Model: ChatOpenAI, lacks: ['cacheCreation'] };
const completions = { lacks: ['cacheCreation'], finish: ['tool_calls', 'length'] };
const responses = { wire: responsesWire, lacks: ['cacheCreation'], finish: ['completed', 'max_output_tokens'] };
const gemini = { model: 'gemini-2.5-flash', lacks: ['cacheCreation'], finish: ['STOP', 'MAX_TOKENS'] };
const geminiLimit = { maxOutputTokens: PARAMETERS.maxTokens };
const NO_DETAILS = ['cacheRead', 'cacheCreation', 'reasoningTokens'];

/**
 * - `finish`: the wire's finish reasons after a tool call, and at the limit on length.
 * - `lacks`: facts that the provider's wire format, or the adapter's request, does not have.
 * - `init`: the provider's name for `initChatModel`.
 */
export const ADAPTERS = {
  'OpenAI, Chat Completions': {
    ...openai,
    ...completions,
    wire: completionsWire,
    lacks: ['cacheCreation', 'reasoningMark'],
    fields: (baseURL) => ({ useResponsesApi: false, configuration: { baseURL } }),
  },
  'OpenAI, Responses': {
    ...openai,
    ...responses,
    fields: (baseURL) => ({ useResponsesApi: true, configuration: { baseURL } }),
  },
  'Azure OpenAI': {
    ...completions,
    Model: AzureChatOpenAI,
    init: 'azure_openai',
    provider: 'azure.ai.openai',
    model: 'shop-gpt-4o',
    wire: azureWire,
    lacks: ['cacheCreation', 'reasoningMark'],
    fields: (url) => ({
      model: undefined,
      azureOpenAIEndpoint: url,
      azureOpenAIApiKey: 'dummy',
      azureOpenAIApiVersion: '2024-10-21',
      azureOpenAIApiDeploymentName: 'shop-gpt-4o',
    }),
  },
  Anthropic: {
    Model: ChatAnthropic,
    init: 'anthropic',
    provider: 'anthropic',
    model: 'claude-3-7-sonnet',
    wire: anthropicWire,
    lacks: ['reasoningTokens'],
    finish: ['tool_use', 'max_tokens'],
    fields: (anthropicApiUrl) => ({ anthropicApiUrl }),
  },
  Bedrock: {
    Model: ChatBedrockConverse,
    init: 'bedrock',
    provider: 'aws.bedrock',
    model: 'anthropic.claude-sonnet-4-5',
    wire: bedrockWire,
    isHttp2: true,
    lacks: ['reasoningTokens', 'responseModel', 'responseId'],
    finish: ['tool_use', 'max_tokens'],
    fields: (endpoint) => ({
      region: 'us-east-1',
      credentials,
      client: new BedrockRuntimeClient({ region: 'us-east-1', endpoint, credentials, defaultsMode: 'standard' }),
    }),
  },
  'Google (`google`)': {
    ...gemini,
    Model: ChatGoogle,
    init: 'google',
    provider: 'gcp.gemini',
    wire: runningTotalsWire,
    fields: (endpoint) => ({ ...geminiLimit, endpoint }),
  },
  'Google (`google-genai`)': {
    ...gemini,
    Model: ChatGoogleGenerativeAI,
    init: 'google-genai',
    provider: 'gcp.gemini',
    wire: runningTotalsWire,
    fields: (baseUrl) => ({ ...geminiLimit, baseUrl }),
  },
  'Google (`google-vertexai`)': {
    ...gemini,
    Model: ChatVertexAI,
    init: 'google-vertexai',
    provider: 'gcp.vertex_ai',
    wire: vertexWire,
    fields: (url) => ({ ...geminiLimit, apiKey: url, endpoint: new URL(url).host }),
  },
  Mistral: {
    ...completions,
    Model: ChatMistralAI,
    init: 'mistralai',
    provider: 'mistral_ai',
    model: 'magistral-medium',
    wire: mistralWire,
    lacks: NO_DETAILS,
    fields: (serverURL) => ({ serverURL }),
  },
  Groq: {
    ...completions,
    Model: ChatGroq,
    init: 'groq',
    provider: 'groq',
    model: 'openai/gpt-oss-20b',
    wire: groqWire,
    fields: (baseUrl) => ({ baseUrl }),
  },
  DeepSeek: {
    ...completions,
    Model: ChatDeepSeek,
    init: 'deepseek',
    provider: 'deepseek',
    model: 'deepseek-reasoner',
    wire: deepseekWire,
    fields: (baseURL) => ({ configuration: { baseURL } }),
  },
  'xAI, Chat Completions': {
    ...completions,
    Model: ChatXAI,
    init: 'xai',
    provider: 'x_ai',
    model: 'grok-3-mini',
    wire: xaiWire,
    fields: (baseURL) => ({ baseURL }),
  },
  'xAI, Responses': {
    ...responses,
    Model: ChatXAIResponses,
    provider: 'x_ai',
    model: 'grok-4',
    fields: (baseURL) => ({
      baseURL,
      maxOutputTokens: PARAMETERS.maxTokens,
      tools: [{ type: 'function', name: 'stock', description: 'Looks up the stock' }],
    }),
  },
  OpenRouter: {
    ...completions,
    Model: ChatOpenRouter,
    provider: 'openrouter',
    model: 'qwen/qwen3',
    wire: openrouterWire,
    fields: (baseURL) => ({ baseURL }),
  },
  Ollama: {
    Model: ChatOllama,
    init: 'ollama',
    provider: 'ollama',
    model: 'qwen3',
    wire: ollamaWire,
    lacks: [...NO_DETAILS, 'responseId'],
    finish: ['stop', 'length'],
    fields: (baseUrl) => ({ baseUrl, numPredict: PARAMETERS.maxTokens }),
  },
  Cohere: {
    Model: ChatCohere,
    init: 'cohere',
    provider: 'cohere',
    model: 'command-a',
    wire: cohereWire,
    lacks: [...NO_DETAILS, 'reasoningMark', 'responseModel', 'topP', 'maxTokens'],
    finish: ['COMPLETE', 'MAX_TOKENS'],
    fields: (url) => ({ client: new CohereClient({ token: 'dummy', environment: url, baseUrl: url }) }),
  },
};

/** The real adapter, with a dummy key, aimed at `url`. */
export async function modelOf(adapter, url, { byInit = false, ...extra } = {}) {
  const fields = {
    model: adapter.model,
    apiKey: 'dummy',
    maxRetries: 1,
    ...PARAMETERS,
    ...adapter.fields(url),
    ...extra,
  };
  return byInit
    ? initChatModel(adapter.model, { ...fields, model: adapter.model, modelProvider: adapter.init })
    : new adapter.Model(fields);
}
