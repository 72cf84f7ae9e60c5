import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, pack } from './package.ts';
import { newProject, SDK_3 } from './project.ts';
import { startReceiver } from './receiver.ts';

const API = '@opentelemetry/api';
const REGISTER = ['--import', 'first-text/register'];
const tarball = await pack();
const tools = await newProject(24);
await tools.install(['pnpm@12']);
const PROGRAMS = { npm: 'npm', pnpm: join(tools.folder, 'node_modules/.bin/pnpm') };

function write(project, path, content) {
  mkdirSync(join(project.folder, path, '..'), { recursive: true });
  writeFileSync(join(project.folder, path), typeof content === 'string' ? content : JSON.stringify(content));
}

function followReadme(project, manager) {
  const lines = readFileSync(join(CHECKOUT, 'README.md'), 'utf8').split('\n');
  const line = lines.find((one) => one.startsWith(`${manager} `) && one.includes('.tgz'));
  const [, ...args] = line.split(' ').map((word) => (word.endsWith('.tgz') ? tarball : word));
  return project.manage(PROGRAMS[manager], args);
}

async function spanNamesOf(project, app) {
  const receiver = await startReceiver();
  expect(await project.node([...REGISTER, app], receiver.env)).toMatchObject({ code: 0, stderr: '' });
  return receiver.spans().map(({ name }) => name);
}

test.each([
  ['npm', {}],
  ['npm', { [API]: '1.9.0' }],
  ['pnpm', {}],
  ['pnpm', { [API]: '1.9.0' }],
])("the README's line for %s works in a project that has %o", async (manager, dependencies) => {
  const project = await newProject(24);
  write(project, 'package.json', { private: true, dependencies });

  await followReadme(project, manager);

  expect(await spanNamesOf(project, 'one-request.mjs')).toContain('request one');
  expect(JSON.parse(readFileSync(join(project.folder, 'package.json'), 'utf8')).dependencies).toMatchObject(
    dependencies,
  );
});

test.each([
  ['no peers', []],
  ['SDK 3 and no API', SDK_3],
  ['SDK 3 beside API 1.9', [SDK_3[0], `${API}@1.9`, '@langchain/core@1']],
  ['core 0.3', ['@langchain/core@0.3', `${API}@1.9`, '@opentelemetry/sdk-node@0.223']],
])('with %s the application runs, and one line says what is enough to install', async (_, packages) => {
  const project = await newProject(24);
  await project.install(['--legacy-peer-deps', tarball, ...packages]);
  const receiver = await startReceiver();

  const { code, stdout, stderr } = await project.node([...REGISTER, '--print', '"ran"'], receiver.env);
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'ran\n' });
  expect(stderr).toMatch(/^.*npm install .*\n$/);

  await project.install(['--legacy-peer-deps', ...stderr.trim().split('npm install ')[1].split(' ')]);
  expect(await spanNamesOf(project, 'one-request.mjs')).toContain('request one');
});

test.each([20, 24])("on Node %i, a pnpm workspace's second copy of core is traced", async (node) => {
  const project = await newProject(node);
  const ask = "new FakeListChatModel({ responses: ['Hi'] }).invoke('Hello?');";
  write(project, 'pnpm-workspace.yaml', 'packages: [agent]\nallowBuilds: { protobufjs: false }\n');
  write(project, 'package.json', {
    dependencies: {
      'first-text': `file:${tarball}`,
      '@opentelemetry/sdk-node': '0.223',
      '@langchain/core': '1',
      [API]: '1.9.1',
    },
  });
  // An optional peer of core's that differs from the root's is enough for a copy.
  write(project, 'agent/package.json', { name: 'agent', dependencies: { '@langchain/core': '1', [API]: '1.9.0' } });
  write(project, 'agent/ask.mjs', `import { FakeListChatModel } from '@langchain/core/utils/testing'; ${ask}`);
  write(project, 'agent/ask.cjs', `const { FakeListChatModel } = require('@langchain/core/utils/testing'); ${ask}`);
  write(project, 'both.mjs', "import './agent/ask.mjs'; import './agent/ask.cjs';");
  await project.manage(PROGRAMS.pnpm, ['install']);
  const coreIn = (folder) => realpathSync(join(project.folder, folder, 'node_modules/@langchain/core'));

  expect(coreIn('agent')).not.toBe(coreIn('.'));
  expect((await spanNamesOf(project, 'both.mjs')).filter((name) => name.startsWith('chat'))).toHaveLength(2);
});
