import { expect, test } from 'vitest';
import { startReceiver } from '../installs/receiver.ts';
import { newProject, REGISTER, statusesIn } from './project.ts';

const BUILDS = ['./model.mjs', './model.cjs', './other/model.mjs', './other/model.cjs'];
// The second copy stands for the one that pnpm gives a workspace whose optional peers differ.
const project = newProject();
project.copy('@langchain/core', 'other');

test.each([
  '--import first-text/register',
  '--require first-text/register',
  '--require first-text/register --import first-text/register',
  '--require ./other/model.cjs --import first-text/register',
  '--import tsx --import first-text/register',
  '--import first-text/register --import tsx',
  '--no-experimental-require-module --import first-text/register',
])('both builds of both copies are traced from their first call, once: node %s', async (flags) => {
  const receiver = await startReceiver();
  const result = await project.node([...flags.split(' '), 'copies.mjs', ...BUILDS], receiver.env);
  expect(result).toMatchObject({ code: 0, stderr: '' });
  expect(statusesIn(receiver)).toEqual(BUILDS.map(() => 'completed'));
});

test('a build that the application does not use is not loaded', async () => {
  const receiver = await startReceiver();
  const { stdout } = await project.node([...REGISTER, 'copies.mjs', './model.mjs', './other/model.mjs'], receiver.env);
  expect(stdout).toBe('0\n');
});

test('the application gets the same exports and errors from a second copy', async () => {
  const receiver = await startReceiver();
  const off = await project.node(['other/identity.mjs'], receiver.env);
  expect(off.stdout).toMatch(/true\ntrue\ntrue\nERR_PACKAGE_PATH_NOT_EXPORTED\n$/);
  expect(await project.node([...REGISTER, 'other/identity.mjs'], receiver.env)).toEqual(off);
});

test('a second copy at 0.3 is said once and left alone, and the first is traced', async () => {
  const mixed = newProject();
  mixed.copy('@langchain/core', 'other', '0.3.80');
  const receiver = await startReceiver();

  const { code, stderr } = await mixed.node([...REGISTER, 'copies.mjs', ...BUILDS], receiver.env);

  expect(code).toBe(0);
  expect(stderr).toMatch(/^.*no figures for @langchain\/core 0\.3\.80.*\n$/);
  expect(statusesIn(receiver)).toEqual(['completed', 'completed']);
});
