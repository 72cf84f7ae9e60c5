import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, describe, expect, test } from 'vitest';
import { newFolder, pack } from './package.ts';
import { NEWEST_LANGCHAIN, newProject, SDK_2, SDK_3 } from './project.ts';
import { startReceiver } from './receiver.ts';
import { expectScenariosTraced, outline, startBackEnds } from './scenarios.ts';

const REGISTER = ['--import', 'first-text/register'];
const ONE_REQUEST = expect.stringMatching(/^request one: completed/);
const tarball = await pack();

describe.each([
  { node: 20, sdk: 2, packages: SDK_2 },
  { node: 24, sdk: 3, packages: SDK_3 },
])('Node $node with SDK $sdk', async ({ node, sdk, packages }) => {
  const project = await newProject(node);

  beforeAll(async () => {
    await project.install([tarball, ...packages, ...NEWEST_LANGCHAIN]);
    expect((await project.node(['--version'])).stdout).toMatch(new RegExp(`^v${node}\\.`));
    expect(project.versionOf('@opentelemetry/core')).toMatch(new RegExp(`^${sdk}\\.`));
  });

  test.each([
    'traced-app.mjs',
    'traced-app.cjs',
    '--import ./tracing.mjs app.mjs',
    '--require ./tracing.cjs app.cjs',
    '--import ./tracing.mjs app.cjs',
    '--require ./tracing.cjs app.mjs',
    '--import first-text/register app.mjs',
    '--import first-text/register app.cjs',
    '--require first-text/register app.mjs',
    '--require first-text/register app.cjs',
  ])('node %s', (line) => expectScenariosTraced(project, line.split(' ')));

  test('a CommonJS set-up finds an app that Node takes for ESM by its syntax alone', async () => {
    copyFileSync(join(project.folder, 'app.mjs'), join(project.folder, 'typeless.js'));
    const quiet = '--disable-warning=MODULE_TYPELESS_PACKAGE_JSON';
    await expectScenariosTraced(project, [quiet, '--require', './tracing.cjs', 'typeless']);
  });

  test('the command reports on what an application exported', async () => {
    const { bodies } = await expectScenariosTraced(project, [...REGISTER, 'app.mjs']);
    writeFileSync(join(project.folder, 'spans.jsonl'), bodies['/v1/traces'].join('\n'));
    const command = (...args) => project.node(['node_modules/.bin/first-text', 'report', 'spans.jsonl', ...args]);

    expect(JSON.parse((await command('--json')).stdout).requests).toBe(8);
    expect(await command('--html', 'report.html')).toMatchObject({ code: 0 });
    expect(readFileSync(join(project.folder, 'report.html'), 'utf8')).toContain('Chart.js');
  });

  test.each(['--import first-text/register', '--import ./tracing.mjs'])(
    'a function that flushes and is frozen has complete spans, with %s',
    (line) => expectScenariosTraced(project, [...line.split(' '), 'serverless.mjs'], { code: null, signal: 'SIGKILL' }),
  );

  describe('a minified bundle', () => {
    async function bundle(entry, outfile, options = {}) {
      const common = { absWorkingDir: project.folder, bundle: true, minify: true, platform: 'node' };
      await build({ ...common, entryPoints: [entry], outfile, ...options });
      return [outfile];
    }
    const inProject = (file) => join(project.folder, file);
    const external = ['first-text', '@opentelemetry/*'];

    test('gives the same spans as CommonJS, with no node_modules', async () => {
      // SDK 3 reads this, and a CommonJS bundle has none.
      const define = { 'import.meta.url': '__filename' };
      await expectScenariosTraced(project, await bundle('traced-app.mjs', join(newFolder(), 'bundle.cjs'), { define }));
    });

    test('gives the same spans as ESM, with no node_modules', async () => {
      const js = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";
      const outfile = join(newFolder(), 'bundle.mjs');
      await expectScenariosTraced(project, await bundle('traced-app.mjs', outfile, { format: 'esm', banner: { js } }));
    });

    test('that holds LangChain but not first-text is reached by manuallyInstrument, and only so', async () => {
      await expectScenariosTraced(project, await bundle('manual-app.mjs', inProject('manual.cjs'), { external }));

      const backEnds = await startBackEnds();
      await project.node(await bundle('traced-app.mjs', inProject('unreached.cjs'), { external }), backEnds.env);
      expect(outline(backEnds.spans())).toContain('request graph');
      expect(outline(backEnds.spans())).not.toContain('chat answer');
    });
  });

  describe.each([
    ['--import', 'mjs'],
    ['--require', 'cjs'],
  ])('%s first-text/register', (flag, extension) => {
    const register = [flag, 'first-text/register'];
    // Only a flush can export in time.
    const start = (args, receiver) => project.node(args, { ...receiver.env, OTEL_BSP_SCHEDULE_DELAY: '600000' });

    test('flushes on SIGTERM, and the signal still ends the process', async () => {
      const receiver = await startReceiver();
      expect(await start([...register, `server.${extension}`], receiver)).toMatchObject({ signal: 'SIGTERM' });
      expect(outline(receiver.spans())).toEqual(ONE_REQUEST);
    });

    test('flushes on a SIGTERM that the application handles, and leaves the exit to it', async () => {
      const receiver = await startReceiver();
      expect(await start([...register, `server.${extension}`, 'graceful'], receiver)).toMatchObject({ code: 7 });
      expect(outline(receiver.spans())).toEqual(ONE_REQUEST);
    });

    test('sends spans to the console where asked', async () => {
      const { env } = await startReceiver();
      const args = [...register, `one-request.${extension}`];
      expect((await project.node(args, { ...env, OTEL_TRACES_EXPORTER: 'console' })).stdout).toContain("'request one'");
    });

    test.each(['before', 'after'])('yields to an SDK that starts %s it', async (order) => {
      const own = [flag, `./tracing.${extension}`];
      const args = [...(order === 'before' ? [...own, ...register] : [...register, ...own]), `app.${extension}`];
      // At `warn` the API tells of the second SDK's logger. A refused registration would be an error.
      const errorsOnly = { node: (line, env) => project.node(line, { ...env, OTEL_LOG_LEVEL: 'error' }) };
      const receiver = await expectScenariosTraced(errorsOnly, args);
      expect(new Set(receiver.spans().map(({ service }) => service))).toEqual(new Set(['chat']));
    });

    test('exports spans and metrics, and no command line', async () => {
      const receiver = await startReceiver();
      await start([...register, `one-request.${extension}`, 'a private prompt'], receiver);
      expect(Object.keys(receiver.bodies).sort()).toEqual(['/v1/metrics', '/v1/traces']);
      expect(JSON.stringify(receiver.bodies)).not.toMatch(/private prompt|one-request/);
    });

    test.each(['is down', 'never replies'])('exits promptly where the back end %s', async (fault) => {
      const receiver = await startReceiver({ hangs: true });
      if (fault === 'is down') receiver.close();
      const { code, stdout, stderr } = await start([...register, `one-request.${extension}`], receiver);
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      // 1 s, and a margin for a busy machine. The SDK's own timeout is 10 s.
      expect(JSON.parse(stdout).exitMs).toBeLessThan(2500);
    });
  });
});
