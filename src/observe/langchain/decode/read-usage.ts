import { type Fields, fieldsOf, numberOf } from '../../../fields.ts';
import type { Usage } from '../../../record/usage.ts';

interface Counts extends Usage {
  total?: number | undefined;
}

export interface UsageContext {
  /** The provider may have run tools of its own, such as a search. Gemini counts what they return in the total alone. */
  hasProviderTools: boolean;
  /** See `Quirks`. */
  cachesApart: boolean | undefined;
}

function count(value: number | undefined): number | undefined {
  return value !== undefined && value >= 0 ? value : undefined;
}

/** Reads our own `Usage`, LangChain's `usage_metadata` and `tokenUsage`, and OpenAI's and Anthropic's `usage`. */
export function readUsage(value: unknown, context?: UsageContext): Usage | undefined {
  const usage = fieldsOf(value);
  return usage && reported(readCounts(usage), context);
}

/** Adapters fill in zeros where the provider said nothing; no real call has neither input nor output. */
function reported(counts: Counts, context: UsageContext | undefined): Usage | undefined {
  const [input, output, total, cacheRead, cacheCreation, reasoning, imageTokens] = [
    counts.input,
    counts.output,
    counts.total,
    counts.cacheRead,
    counts.cacheCreation,
    counts.reasoning,
    counts.imageTokens,
  ].map(count);
  if (!input && !output) return undefined;
  const usage = { input: input || undefined, output, cacheRead, cacheCreation, reasoning, imageTokens };
  const missing = input && output !== undefined && total ? total - input - output : 0;
  if (!input || output === undefined || missing <= 0) return usage;

  // The total shows tokens that were billed outside both counts: cached input, or reasoning as Gemini and xAI bill it.
  const isCached = missing === (cacheRead ?? 0) + (cacheCreation ?? 0) && missing !== reasoning;
  if (isCached || context?.cachesApart) usage.input = input + missing;
  else if (reasoning) usage.output = missing === reasoning || reasoning > output ? output + reasoning : output;
  else if (context?.hasProviderTools) usage.output = undefined;
  else Object.assign(usage, { output: output + missing, reasoning: missing });
  return usage;
}

/** Signed, since a chunk takes tokens back where the provider's running count has fallen, as Gemini's does. */
function readCounts(usage: Fields): Counts {
  const input = numberOf(usage.input_tokens ?? usage.input ?? usage.prompt_tokens ?? usage.promptTokens);
  const output = numberOf(usage.output_tokens ?? usage.output ?? usage.completion_tokens ?? usage.completionTokens);
  const total = numberOf(usage.total_tokens ?? usage.totalTokens);
  const inputs = fieldsOf(usage.input_token_details ?? usage.input_tokens_details ?? usage.prompt_tokens_details);
  const outputs = fieldsOf(
    usage.output_token_details ?? usage.output_tokens_details ?? usage.completion_tokens_details,
  );
  const read = numberOf(usage.cache_read_input_tokens);
  const created = numberOf(usage.cache_creation_input_tokens);
  // Anthropic's own usage, which has no total, leaves cached tokens out of the input.
  const cachedApart = total === undefined ? (read ?? 0) + (created ?? 0) : 0;
  return {
    input: input === undefined ? undefined : input + cachedApart,
    output,
    total,
    cacheRead: numberOf(
      usage.cacheRead ?? inputs?.cache_read ?? inputs?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? read,
    ),
    cacheCreation: numberOf(usage.cacheCreation ?? inputs?.cache_creation ?? inputs?.cache_write_tokens ?? created),
    reasoning: numberOf(usage.reasoning ?? outputs?.reasoning ?? outputs?.reasoning_tokens),
    imageTokens: numberOf(usage.imageTokens ?? inputs?.image_tokens),
  };
}

const SUMMED = ['input', 'output', 'total', 'cacheCreation', 'reasoning'] as const;

/** The usage of a stream's chunks. Most adapters give what each chunk adds, but some repeat a running total. */
export class StreamedUsage {
  private readonly sum: Counts = {};
  private last: Counts | undefined;
  private repeatsTotal = false;

  add(value: Fields): void {
    const usage = readCounts(value);
    this.repeatsTotal ||= Boolean(usage.input) && usage.input === this.last?.input;
    this.last = usage;
    for (const key of SUMMED) if (usage[key] !== undefined) this.sum[key] = (this.sum[key] ?? 0) + usage[key];
    // Gemini's adapter repeats the cached count on every chunk.
    const cacheRead = count(usage.cacheRead);
    this.sum.cacheRead = cacheRead || (this.sum.cacheRead ?? cacheRead);
  }

  total(context: UsageContext): Usage | undefined {
    return reported(this.repeatsTotal ? (this.last as Counts) : this.sum, context);
  }
}
