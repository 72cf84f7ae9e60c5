import { defineConfig } from 'vitest/config';

const project = (name: string, include: string, exclude: string[], testTimeout: number) => ({
  extends: true as const,
  test: { name, include: [include], exclude, testTimeout, hookTimeout: testTimeout },
});

export default defineConfig({
  resolve: {
    alias: [
      { find: /^first-text$/, replacement: `${import.meta.dirname}/src/index.ts` },
      { find: /^first-text\/(\w+)$/, replacement: `${import.meta.dirname}/src/$1/index.ts` },
    ],
  },
  test: {
    setupFiles: ['test/support/loopback-only.ts'],
    projects: [
      project('unit', 'test/**/*.test.ts', ['test/{adapters,services,browser,installs,soak}/**'], 30_000),
      project('services', 'test/services/**/*.test.ts', [], 180_000),
      project('browser', 'test/browser/**/*.test.ts', [], 120_000),
      project('installs', 'test/installs/*.test.ts', [], 900_000),
      project('soak', 'test/soak/*.test.ts', [], 600_000),
    ],
  },
});
