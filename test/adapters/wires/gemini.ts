import { geminiWire } from '../../../examples/scripted/gemini.ts';
import { dataFrame } from '../../../examples/scripted/script.ts';
import { rewritten } from './rewritten.ts';

/** Gemini's own API gives the counts so far with every event. */
export function runningTotalsWire(message) {
  const { usageMetadata: last } = geminiWire(message).whole();
  let candidatesTokenCount = 0;
  const wire = rewritten(geminiWire(message), (event) => {
    if (event.usageMetadata) return event;
    if (!event.candidates[0].content.parts[0].thought) candidatesTokenCount += 5;
    const totalTokenCount = last.promptTokenCount + last.thoughtsTokenCount + candidatesTokenCount;
    return {
      ...event,
      usageMetadata: { ...last, candidatesTokenCount: candidatesTokenCount || undefined, totalTokenCount },
    };
  });
  return { ...wire, fail: (text) => dataFrame({ error: { code: 500, status: 'INTERNAL', message: text } }) };
}

/** Vertex AI gives them with the last event alone. Its adapter asks for the stream as one JSON array, and not as SSE. */
export function vertexWire(message) {
  const wire = rewritten(geminiWire(message), (event) => ({ usageMetadata: { trafficType: 'ON_DEMAND' }, ...event }));
  let separator = '[';
  const item = (frame) => {
    const text = frame.replace('data: ', separator).trimEnd();
    separator = ',\r\n';
    return text;
  };
  return {
    ...wire,
    contentType: 'application/json',
    send: (content) => item(wire.send(content)),
    fail: (text) => `${item(runningTotalsWire(message).fail(text))}]`,
    end: () => `${item(wire.end())}]`,
  };
}
