import { type Fields, fieldsOf, stringOf } from '../../../fields.ts';
import type { RunDetails } from '../../../record/runs.ts';

export type ReplyFacts = Pick<RunDetails, 'finishReasons' | 'responseModel' | 'responseId'>;

/** Adds what a message's `response_metadata`, or a generation's `generationInfo`, says of the reply. */
export function readReplyMetadata(value: unknown, facts: ReplyFacts): void {
  const metadata = fieldsOf(value);
  if (!metadata) return;
  const reason = stringOf(
    metadata.finish_reason ?? metadata.stop_reason ?? metadata.done_reason ?? metadata.finishReason,
  );
  const model = stringOf(metadata.model_name ?? metadata.model);
  if (reason) facts.finishReasons = [reason];
  if (model) facts.responseModel = model;
}

/** The provider's id of the reply. LangChain makes one up where the provider gave none. */
export function responseIdOf({ id }: Fields): string | undefined {
  return typeof id === 'string' && !id.startsWith('run-') ? id : undefined;
}

/** LangChain marks what it took from its cache in no other way. */
export function isFromCache({ generationInfo }: Fields): boolean {
  const usage = fieldsOf(fieldsOf(generationInfo)?.tokenUsage);
  return usage !== undefined && Object.keys(usage).length === 0;
}
