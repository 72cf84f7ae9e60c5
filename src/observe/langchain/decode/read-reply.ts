import { type Fields, fieldsOf, isFields, stringOf } from '../../../fields.ts';
import type { Usage } from '../../../record/usage.ts';
import { meaningOf } from './finish-reasons.ts';
import type { Quirks } from './quirks.ts';
import { readUsage, StreamedUsage } from './read-usage.ts';

/**
 * Collects what a reply says of itself. The first word on each fact stands: LangChain joins the strings of a stream's
 * chunks, so that the sum of two that say `stop` says `stopstop`.
 */
export class ReplyReader {
  finishReason: string | undefined;
  model: string | undefined;
  /** The provider said that the reply failed. Some adapters pass that on, and do not throw. */
  hasFailed = false;
  quirks: Quirks | undefined;

  /** An id in the metadata is the provider's. A message's own may be that of something else. */
  private statedId: string | undefined;
  private messageId: string | undefined;
  private counted: StreamedUsage | undefined;
  /** The provider's own usage, which some adapters pass on beside LangChain's or in its place. */
  private raw: Fields | undefined;
  private isEvents = false;

  get id(): string | undefined {
    return this.statedId ?? this.messageId;
  }

  /** A stream's first message, or a whole one. LangChain makes up an id where the provider gave none. */
  opening({ id, additional_kwargs: more }: Fields): void {
    if (typeof id === 'string' && id !== '' && !id.startsWith('run-')) this.messageId ??= id;
    this.model ||= stringOf(fieldsOf(more)?.model);
  }

  chunk(chunk: Fields): void {
    this.metadata(chunk.response_metadata);
    if (!isFields(chunk.usage_metadata)) return;
    this.counted ??= new StreamedUsage();
    this.counted.add(chunk.usage_metadata);
  }

  /** A message's `response_metadata`, or a generation's `generationInfo`. */
  metadata(metadata: unknown): void {
    if (!isFields(metadata)) return;
    this.names(metadata);
    this.finished(finishIn(metadata));
    const raw = fieldsOf(metadata.x_groq)?.usage ?? metadata.usage;
    // Without a total it is a fragment, as Anthropic's is.
    if (isFields(raw) && (raw.total_tokens ?? raw.totalTokens)) this.raw = raw;
  }

  /** An event of the content-block protocol. Its usage is the total so far. */
  event(event: Fields): void {
    this.isEvents = true;
    if (isFields(event.usage)) {
      this.counted = new StreamedUsage();
      this.counted.add(event.usage);
    }
    if (event.event === 'provider' && isFields(event.payload)) {
      this.model ||= stringOf(event.payload.model);
      this.hasFailed ||= event.payload.type === 'error';
    }
    if (event.event !== 'message-finish') return;
    this.metadata(event.responseMetadata);
    this.finished(event.finishReason);
    // Some adapters say `stop` here for whatever they have no word for, failures too.
    if (event.reason !== 'stop') this.finished(event.reason);
  }

  /** The whole reply. `llmOutput` is that of LangChain's result. */
  whole(message: Fields, generationInfo: unknown, llmOutput: unknown): void {
    // LangChain builds this message from the events, and fills in what they left out.
    if (this.isEvents) return;
    const streamed = this.raw;
    for (const metadata of [generationInfo, message.response_metadata, llmOutput]) this.metadata(metadata);
    // LangChain adds up the numbers in a stream's metadata too.
    this.raw = streamed ?? this.raw;
  }

  /** `stated` is the usage of the whole reply, in each place where it may be. */
  usage(stated: readonly unknown[], hasProviderTools: boolean): Usage | undefined {
    const context = { hasProviderTools, cachesApart: this.quirks?.cachesApart };
    let usage = this.counted?.total(context);
    for (const counts of stated) usage ??= readUsage(counts, context);
    const raw = readUsage(this.raw, context);
    if (!usage || !raw) return usage ?? raw;
    usage.cacheRead ??= raw.cacheRead;
    usage.cacheCreation ??= raw.cacheCreation;
    usage.reasoning ??= raw.reasoning;
    return usage;
  }

  private names(metadata: Fields): void {
    this.model ||= stringOf(metadata.model_name ?? metadata.model ?? metadata.modelVersion);
    this.statedId ||= stringOf(metadata.id ?? metadata.responseId);
  }

  private finished(reason: unknown): void {
    if (typeof reason !== 'string' || reason === '' || reason === this.quirks?.inventedFinish) return;
    this.finishReason ??= reason;
    this.hasFailed ||= meaningOf(reason) === 'error';
  }
}

function finishIn(metadata: Fields): unknown {
  return (
    // The Responses API has a status, and says apart from it why a reply is incomplete.
    fieldsOf(metadata.incomplete_details)?.reason ??
    metadata.finish_reason ??
    metadata.finishReason ??
    metadata.stop_reason ??
    metadata.done_reason ??
    (fieldsOf(metadata.messageStop) ?? metadata).stopReason ??
    (metadata.object === 'response' ? metadata.status : undefined)
  );
}

/** LangChain marks what it took from its cache in no other way. */
export function isFromCache({ generationInfo }: Fields): boolean {
  const usage = fieldsOf(fieldsOf(generationInfo)?.tokenUsage);
  return usage !== undefined && Object.keys(usage).length === 0;
}
