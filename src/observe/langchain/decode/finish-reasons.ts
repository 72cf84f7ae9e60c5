/** The GenAI convention's finish reasons, each with the providers' words for it. */
const MEANINGS = {
  stop: ['stop', 'end_turn', 'stop_sequence', 'complete', 'completed'],
  length: ['length', 'max_tokens', 'max_output_tokens', 'model_length', 'model_context_window_exceeded'],
  tool_call: ['tool_call', 'tool_calls', 'tool_use', 'function_call'],
  content_filter: [
    'content_filter',
    'content_filtered',
    'guardrail_intervened',
    'refusal',
    'safety',
    'recitation',
    'blocklist',
    'prohibited_content',
    'spii',
    'error_toxic',
  ],
  error: ['error', 'failed', 'timeout', 'insufficient_system_resource'],
};

const BY_WORD = new Map(Object.entries(MEANINGS).flatMap(([meaning, words]) => words.map((word) => [word, meaning])));

/** A reason that the convention has no name for stays as it is. */
export function meaningOf(finishReason: string): string {
  return BY_WORD.get(finishReason.toLowerCase()) ?? finishReason;
}
