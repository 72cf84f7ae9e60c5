import { toJsonSchema } from '@langchain/core/utils/json_schema';

interface LangChainTool {
  name: string;
  description?: string;
  schema: Parameters<typeof toJsonSchema>[0];
}

const converted = new WeakMap<LangChainTool, unknown>();

/** Turns LangChain tools into what an adapter would send. A tool in a provider's own format is passed through. */
export function toolSchemas(tools: readonly unknown[]): unknown[] {
  return tools.map((tool) => (isLangChainTool(tool) ? toolSchema(tool) : tool));
}

function isLangChainTool(tool: unknown): tool is LangChainTool {
  const { name, schema } = Object(tool) as Partial<LangChainTool>;
  return typeof name === 'string' && Object(schema) === schema;
}

function toolSchema(tool: LangChainTool): unknown {
  let schema = converted.get(tool);
  if (!schema) {
    schema = { name: tool.name, description: tool.description, parameters: toJsonSchema(tool.schema) };
    converted.set(tool, schema);
  }
  return schema;
}
