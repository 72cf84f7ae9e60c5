import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const PROTOCOLS = { 'openai-chat': 'openai', 'openai-responses': 'responses' };
/** Reasoning whose opening tag never came reaches the user as text, so it counts as text. */
const UNOPENED_THINK = 'ollama-unopened-think.ndjson';

/** The streams that FOLDER/streams.json lists, each with what we should make of it. */
export function readRecordings(folder) {
  const entries = JSON.parse(readFileSync(join(folder, 'streams.json'), 'utf8'));
  return entries.map((entry) => {
    const answerEvent = entry.file === UNOPENED_THINK ? entry.firstAnyTextEvent : entry.firstAnswerTextEvent;
    const finished = answerEvent === null ? 'completed_without_answer_text' : 'completed';
    return {
      file: entry.file,
      protocol: PROTOCOLS[entry.protocol] ?? entry.protocol,
      status: entry.wireError ? 'error' : finished,
      endsInToolCall: entry.firstTextAfterLastToolEvent === null,
      usage: usageOf(entry),
      ...splitAround(answerEvent, readFileSync(join(folder, 'streams', entry.file), 'utf8'), entry),
    };
  });
}

/** What the adapter passes on. Gemini bills reasoning beside its output, and the total shows how much. */
function usageOf({ usage: wire, adapter }) {
  if (wire?.outputIncludingReasoning === undefined) return adapter.usage;
  // The total also holds what Gemini's own tools returned, so it shows neither count.
  if (wire.toolUsePrompt) return { input: wire.input };
  return { ...wire, output: wire.outputIncludingReasoning };
}

function splitAround(answerEvent, body, { file, events }) {
  const isJsonLines = file.endsWith('.ndjson');
  const frames = body.split(isJsonLines ? /(?<=\n)/ : /(?<=\n\r?\n)/);
  const isEvent = (frame) => (isJsonLines ? frame.trim() !== '' : /^data:(?! ?\[DONE\])/m.test(frame));
  const positions = frames.flatMap((frame, position) => (isEvent(frame) ? [position] : []));
  if (positions.length !== events) throw new Error(`${file} has ${positions.length} events, not ${events}.`);
  if (answerEvent === null) return { before: body };
  const at = positions[answerEvent];
  return { before: frames.slice(0, at).join(''), answer: frames[at], after: frames.slice(at + 1).join('') };
}
