import { Retrieved } from '../retrieved.ts';
import type { Scope } from '../scope.ts';
import { retrievedTexts } from './prompt/retrieved-texts.ts';

/** Keeps what a retrieval returned, to be looked for in later prompts. */
export function noteRetrieved(scope: Scope | undefined, result: unknown): void {
  const { request, run } = scope ?? {};
  // A retriever returns the documents of the search inside it.
  if (run?.facts.ioKind !== 'retrieval' || run.parent?.facts.ioKind === 'retrieval' || !request?.needsTokens) return;
  request.retrieved ??= new Retrieved();
  request.retrieved.add(retrievedTexts(result));
}
