import { ChatOpenAI } from '@langchain/openai';
import { traceStream } from 'first-text';
import { chatResponse } from 'first-text/events';

export function POST({ headers, signal }) {
  const configuration = { baseURL: `${process.env.PROVIDER_URL}/v1` };
  const model = new ChatOpenAI({ model: 'answer', apiKey: 'scripted', configuration });
  return chatResponse(traceStream('chat', () => model.stream('Hello', { signal }), { headers, signal }));
}
