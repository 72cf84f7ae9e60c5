import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { expectSameSight } from '../host/same-sight.ts';
import { CHECKOUT, pack } from './package.ts';
import { NEWEST_LANGCHAIN, newProject, SDK_2 } from './project.ts';

const tarball = await pack();
const OLDEST_LANGCHAIN = ['core@1.0.6', 'langgraph@1.0.2', 'langgraph-checkpoint@1.0.0'].map(
  (name) => `@langchain/${name}`,
);

/** Installs the packages, and gives a function that runs one of test/host/apps beside them. */
async function appBeside(packages, name) {
  const project = await newProject(20);
  await project.install([tarball, ...SDK_2, ...packages]);
  await build({
    entryPoints: [join(CHECKOUT, `test/host/apps/${name}.ts`)],
    outfile: join(project.folder, 'host.mjs'),
    bundle: true,
    packages: 'external',
    tsconfigRaw: {},
    platform: 'node',
    format: 'esm',
  });
  return (...args) => project.node(['host.mjs', ...args]);
}

test.each([
  ['oldest', OLDEST_LANGCHAIN],
  ['newest', NEWEST_LANGCHAIN],
])('on the %s core the application sees the same, on or off', async (_name, packages) => {
  const run = await appBeside(packages, 'sees');

  await expectSameSight(async (state) => {
    const { code, stdout, stderr } = await run(state);
    expect(code, stderr).toBe(0);
    return stdout;
  });
});

test("core 0.3 beside the application's own SDK gives no figures, and one line says so", async () => {
  const run = await appBeside(['--legacy-peer-deps', '@opentelemetry/api@1.9', '@langchain/core@0.3'], 'own-sdk');

  for (const way of ['instrumentation', 'handler']) {
    const { code, stdout, stderr } = await run(way);
    expect({ code, stderr }).toEqual({
      code: 0,
      stderr: expect.stringMatching(/^first-text gives no figures.*core@1\n$/),
    });
    expect(JSON.parse(stdout)).toEqual({ text: 'Yes', spans: [], metrics: [], wait: null, tokens: null });
  }
});
