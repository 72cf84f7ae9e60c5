import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { CHECKOUT, pack } from './package.ts';
import { NEWEST_LANGCHAIN, newProject, SDK_2, SDK_3 } from './project.ts';
import { startReceiver } from './receiver.ts';
import { run, succeed } from './run.ts';

const tarball = await pack();
const tool = (name) => join(CHECKOUT, 'node_modules/.bin', name);

test('publint finds nothing', async () => {
  expect(await succeed(tool('publint'), ['run', tarball, '--strict', '--level', 'warning'])).toContain('All good');
});

test('the types resolve in every mode', async () => {
  expect(await succeed(tool('attw'), [tarball, '--no-definitely-typed'])).toContain('No problems found');
});

describe('with no SDK installed', async () => {
  const project = await newProject(20);
  beforeAll(() => project.install([tarball]));

  test.each(['--import', '--require'])(
    '%s first-text/register says what to install, and the app runs',
    async (flag) => {
      const { code, stdout, stderr } = await project.node([flag, 'first-text/register', 'one-request.mjs']);
      expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, status: 'completed' });
      expect(stderr).toMatch(/^.*npm install @opentelemetry\/sdk-node@[\d.]+\n$/);
    },
  );

  test.each(['', '/events', '/browser'])('first-text%s has the same exports in both formats', async (path) => {
    const name = JSON.stringify(`first-text${path}`);
    const script = `import(${name}).then((esm) => console.log(JSON.stringify([esm, require(${name})].map(Object.keys))))`;
    const [esm, commonJs] = JSON.parse((await project.node(['--eval', script])).stdout);
    expect(esm).not.toEqual([]);
    expect(commonJs.sort()).toEqual(esm);
  });
});

test.each([20, 24])('on Node %i, the packages that register asks for are enough to export', async (node) => {
  const project = await newProject(node);
  await project.install([tarball]);
  const receiver = await startReceiver();
  const start = () => project.node(['--import', 'first-text/register', 'one-request.mjs'], receiver.env);

  await project.install((await start()).stderr.trim().split('npm install ')[1].split(' '));

  expect(await start()).toMatchObject({ code: 0, stderr: '' });
  expect(receiver.spans().map(({ name }) => name)).toContain('request one');
});

describe.each([
  { node: 20, sdk: 2, packages: SDK_2 },
  { node: 24, sdk: 3, packages: SDK_3 },
])("a strict project with SDK $sdk and Node $node's types", async ({ node, packages }) => {
  const project = await newProject(node);
  beforeAll(() => project.install([tarball, ...packages, ...NEWEST_LANGCHAIN, `@types/node@${node}`]));

  test.each([
    { file: 'server.mts', lib: ['es2023'], types: ['node'] },
    { file: 'server.cts', lib: ['es2023'], types: ['node'] },
    { file: 'server.mts', lib: ['es2023', 'dom'], types: ['node'] },
    { file: 'page.mts', lib: ['es2023', 'dom'], types: [] },
  ])('compiles $file with $lib', async ({ file, lib, types }) => {
    copyFileSync(join(import.meta.dirname, 'types', file.replace(/\.\w+$/, '.ts')), join(project.folder, file));

    const compilerOptions = {
      strict: true,
      skipLibCheck: false,
      module: 'nodenext',
      target: 'es2023',
      lib,
      types,
      noEmit: true,
    };
    writeFileSync(join(project.folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: [file] }));

    const { stdout, stderr } = await run(tool('tsc'), ['--pretty', 'false', '--listFiles'], { cwd: project.folder });

    expect(stderr).toBe('');
    expect(stdout).toContain(`first-text/dist/types/${file.endsWith('.cts') ? 'cjs' : 'esm'}/events/index.d.ts\n`);
    // Other packages' declarations are not ours to mend.
    const errors = stdout.split('\n').filter((line) => /error TS/.test(line));
    expect(errors.filter((line) => !/^node_modules\/(?!first-text\/)/.test(line))).toEqual([]);
  });
});
