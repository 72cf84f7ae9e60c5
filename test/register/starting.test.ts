import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReceiver } from '../installs/receiver.ts';
import { newProject, REGISTER, statusesIn } from './project.ts';

const [CORE, API, SDK] = ['@langchain/core', '@opentelemetry/api', '@opentelemetry/sdk-node'];

async function expectOneLine(project, line, flag = '--import') {
  const receiver = await startReceiver();
  const { code, stdout, stderr } = await project.node([flag, 'first-text/register', 'plain.mjs'], receiver.env);
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'ran\n' });
  expect(stderr.split('\n')).toEqual([expect.stringMatching(line), '']);
}

test.each([
  [[CORE], `${CORE}@1`],
  [[API], `${API}@1.9`],
  [[SDK], `${SDK}@0.223`],
  [[CORE, API, SDK], `${CORE}@1 ${API}@1.9 ${SDK}@0.223`],
])('without %j, one line says what to install and the application runs', async (without, packages) => {
  const project = newProject({ without });
  await expectOneLine(project, new RegExp(`npm install ${packages}$`), '--import');
  await expectOneLine(project, new RegExp(`npm install ${packages}$`), '--require');
});

test('an SDK that throws while it loads costs one line', async () => {
  const project = newProject({ without: [SDK] });
  project.copy(SDK, '.');
  writeFileSync(join(project.folder, 'node_modules', SDK, 'build/src/index.js'), 'throw new Error("broken");');
  await expectOneLine(project, /runs without it: Error: broken$/);
});

test('core 0.3 is said once, and gives no figures', async () => {
  const project = newProject({ without: [CORE] });
  project.copy(CORE, '.', '0.3.80');
  const receiver = await startReceiver();

  const { code, stderr } = await project.node([...REGISTER, 'workers.mjs', 'out of work'], receiver.env);

  expect(code).toBe(0);
  expect(stderr).toMatch(/^.*no figures for @langchain\/core 0\.3\.80.*\n$/);
  expect(receiver.bodies).toEqual({});
});

test.each(['NodeSDK', 'another copy of the API'])('an SDK that starts later wins, through %s', async (way) => {
  const project = newProject();
  project.copy(API, 'other');
  const receiver = await startReceiver();
  const env = { ...receiver.env, OTEL_METRICS_EXPORTER: 'none', OTEL_LOGS_EXPORTER: 'none' };

  const { stdout, stderr } = await project.node([...REGISTER, 'later-sdk.mjs', way], env);

  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual({ nested: [true, true], fields: ['x-mine'], isThirdTaken: false });
  // Only the request from before it started is ours to send.
  expect(statusesIn(receiver)).toEqual(['completed']);
});
