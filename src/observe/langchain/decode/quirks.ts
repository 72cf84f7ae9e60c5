import { type Fields, fieldsOf } from '../../../fields.ts';

/** What is peculiar to one adapter. A field that is merely spelt in several ways is read, in each of them, by the decoders. */
export interface Quirks {
  /** The GenAI convention's name for the provider, where that is not LangChain's. */
  provider?: string;
  /** The model that is really asked for, given the name that LangChain reports. A callback has no `adapter` to give. */
  model?(reported: string | undefined, adapter: Fields | undefined): unknown;
  /** A finish reason that the adapter adds to every stream, whatever the provider said. */
  inventedFinish?: string;
  /** What the total has beyond input and output is cached input. Elsewhere it is reasoning. */
  cachesApart?: boolean;
}

const NONE: Quirks = {};

/** By LangChain's `ls_provider`, or else the last folder of the class's namespace. */
const QUIRKS = new Map<string | undefined, Quirks>([
  [
    'azure',
    {
      provider: 'azure.ai.openai',
      // The deployment decides the model. Where the application names only that, OpenAI's default is reported.
      model: (reported, adapter) => (reported === 'gpt-3.5-turbo' ? deploymentOf(adapter) : reported),
    },
  ],
  [
    'amazon_bedrock',
    {
      provider: 'aws.bedrock',
      cachesApart: true,
      // An inference profile replaces the model, which is then a default unless the application gave it too.
      model: (reported, adapter) =>
        adapter?.applicationInferenceProfile && !fieldsOf(adapter.lc_kwargs)?.model ? undefined : reported,
    },
  ],
  ['google_genai', { provider: 'gcp.gemini' }],
  ['google_vertexai', { provider: 'gcp.vertex_ai', inventedFinish: 'stop' }],
  ['mistral', { provider: 'mistral_ai' }],
  ['xai', { provider: 'x_ai' }],
]);

export function quirksOf(adapter: string | undefined): Quirks {
  return QUIRKS.get(adapter) ?? NONE;
}

/** Binding tools to Azure's adapter makes a plain ChatOpenAI, which still holds Azure's model for Chat Completions. */
function deploymentOf(adapter: Fields | undefined): unknown {
  return (fieldsOf(adapter?.completions) ?? adapter)?.azureOpenAIApiDeploymentName;
}
