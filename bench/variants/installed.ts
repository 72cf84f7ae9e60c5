import type { RunnableConfig } from '@langchain/core/runnables';

/** What a variant's `install` returns. */
export interface Installed {
  /** For a variant that has to be passed to each call. */
  callbacks?: Extract<RunnableConfig['callbacks'], unknown[]>;
  /** Exports everything that is still waiting. */
  afterRequest?(): void;
  flush(): Promise<unknown>;
}

export interface VariantModule {
  install(): Installed;
}
