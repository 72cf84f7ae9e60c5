import { argumentsOf, type Content, dataFrame, type Message, type Wire } from './script.ts';

function partOf(content: Content): object {
  if ('text' in content) return { text: content.text };
  if ('reasoning' in content) return { text: content.reasoning, thought: true };
  return { functionCall: { name: content.tool.name, args: JSON.parse(argumentsOf(content.tool)) } };
}

/** Gemini `generateContent`. A tool call comes whole, and reasoning is counted apart from output. */
export function geminiWire({ id, model, text, reasoning, tools, usage, isCutOff }: Message): Wire {
  const finishReason = isCutOff ? 'MAX_TOKENS' : 'STOP';
  const usageMetadata = usage && {
    promptTokenCount: usage.input,
    candidatesTokenCount: usage.output - (usage.reasoning ?? 0),
    totalTokenCount: usage.input + usage.output,
    cachedContentTokenCount: usage.cacheRead,
    thoughtsTokenCount: usage.reasoning,
  };

  function response(contents: Content[], isLast: boolean): object {
    const content = { role: 'model', parts: contents.map(partOf) };
    const candidates = [{ index: 0, content, finishReason: isLast ? finishReason : undefined }];
    return { candidates, usageMetadata: isLast ? usageMetadata : undefined, modelVersion: model, responseId: id };
  }

  return {
    contentType: 'text/event-stream',
    send: (content) => dataFrame(response([content], false)),
    // The adapter skips an error frame, and a broken frame also raises an unhandled rejection in Google's client.
    // The null makes the adapter throw, with a TypeError, and does no other harm.
    fail: (message) => dataFrame({ error: { code: 500, status: 'INTERNAL', message }, usageMetadata: null }),
    end: () => dataFrame(response([{ text: '' }], true)),
    whole: () =>
      response(
        [...(reasoning ? [{ reasoning }] : []), ...(text ? [{ text }] : []), ...tools.map((tool) => ({ tool }))],
        true,
      ),
  };
}
