import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: import.meta.dirname,
  resolve: {
    alias: { 'first-text': `${import.meta.dirname}/../../src/index.ts` },
    // The source imports this folder's copy too, so that the run has one.
    dedupe: ['@langchain/core'],
  },
  test: {
    include: ['*.test.ts'],
    setupFiles: ['support/no-network.ts', '../support/loopback-only.ts'],
    // Adapters log each refused download of a tokenizer.
    silent: 'passed-only',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxConcurrency: 16,
    fileParallelism: false,
  },
});
