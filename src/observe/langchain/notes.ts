import type { Scope } from '../scope.ts';

/** What a patch leaves on a run's scope for the patches of the runs inside it. */
export interface Notes {
  /** Whose notes these are. A pause or a wrapper inherits those of the run around it. */
  readonly scope: Scope;
  /** The graph's task that the run is part of. */
  readonly task: unknown;
  /** With no callback manager, LangChain leaves a run's name in the config of all that it calls. */
  readonly runName: unknown;
  readonly tags: unknown;
  /** The `FirstTextHandler`s that were first seen here. */
  handlers: object[] | undefined;
  /** The `ModelCall`, where the run is one. */
  call: unknown;
}

export function notesOf(scope: Scope | undefined): Notes | undefined {
  return scope?.notes as Notes | undefined;
}

/** A run has the tags of all the runs around it. */
export function tagsOf(scope: Scope | undefined): string[] {
  const tags = new Set<string>();
  for (let around = scope; around; around = around.parent) {
    const own = notesOf(around)?.tags;
    if (Array.isArray(own)) for (const tag of own) tags.add(tag);
  }
  return [...tags];
}
