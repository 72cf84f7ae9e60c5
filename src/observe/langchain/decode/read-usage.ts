import { type Fields, fieldsOf, numberOf } from '../../../fields.ts';
import type { Usage } from '../../../record/usage.ts';

function count(value: unknown): number | undefined {
  const number = numberOf(value);
  return number !== undefined && number >= 0 ? number : undefined;
}

/** Reads our own `Usage`, LangChain's `usage_metadata` and `tokenUsage`, and OpenAI's `usage`. */
export function readUsage(value: unknown): Usage | undefined {
  const usage = fieldsOf(value);
  return usage && reported(readCounts(usage));
}

/** Adapters fill in zeros where the provider said nothing; no real call has neither input nor output. */
function reported(usage: Usage): Usage | undefined {
  return usage.input || usage.output ? { ...usage, input: usage.input || undefined } : undefined;
}

function readCounts(usage: Fields): Usage {
  const input = count(usage.input_tokens ?? usage.input ?? usage.prompt_tokens ?? usage.promptTokens);
  const output = count(usage.output_tokens ?? usage.output ?? usage.completion_tokens ?? usage.completionTokens);
  const inputs = fieldsOf(usage.input_token_details ?? usage.input_tokens_details ?? usage.prompt_tokens_details);
  const outputs = fieldsOf(
    usage.output_token_details ?? usage.output_tokens_details ?? usage.completion_tokens_details,
  );
  return {
    input,
    output,
    cacheRead: count(usage.cacheRead ?? inputs?.cache_read ?? inputs?.cached_tokens),
    cacheCreation: count(usage.cacheCreation ?? inputs?.cache_creation),
    reasoning: count(usage.reasoning ?? outputs?.reasoning ?? outputs?.reasoning_tokens),
    imageTokens: count(usage.imageTokens ?? inputs?.image_tokens),
  };
}

const SUMMED = ['input', 'output', 'cacheCreation', 'reasoning'] as const;

/** The usage of a stream's chunks. Most adapters give what each chunk adds, but some repeat a running total. */
export class StreamedUsage {
  private readonly sum: Usage = {};
  private last: Usage | undefined;
  private repeatsTotal = false;

  add(value: Fields): void {
    const usage = readCounts(value);
    this.repeatsTotal ||= Boolean(usage.input) && usage.input === this.last?.input;
    this.last = usage;
    for (const key of SUMMED) if (usage[key] !== undefined) this.sum[key] = (this.sum[key] ?? 0) + usage[key];
    // Gemini's adapter repeats the cached count on every chunk.
    this.sum.cacheRead = usage.cacheRead || (this.sum.cacheRead ?? usage.cacheRead);
  }

  total(): Usage | undefined {
    return reported(this.repeatsTotal ? (this.last as Usage) : this.sum);
  }
}
