import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { HTTP_ROUTE, MARK } from '../../src/attributes.ts';
import { numberOf, textOf } from '../../src/report/span.ts';
import { useChromium } from '../browser/chromium.ts';
import { pack } from './package.ts';
import { NEWEST_LANGCHAIN, newProject, SDK_3 } from './project.ts';
import { copyRecipes, postJson, timeFirstWord, useBackEnds } from './recipes.ts';
import { succeed } from './run.ts';
import { outline } from './scenarios.ts';

const NEXT = 'node_modules/next/dist/bin/next';
const PACKAGES = ['next@16', 'react@19', 'react-dom@19', 'ai@7', '@ai-sdk/react@4', '@ai-sdk/langchain@3'];
const messages = [{ id: 'm1', role: 'user', parts: [{ type: 'text', text: 'Will it keep me dry?' }] }];

const { env, expectWait, requestWithId, spans, startServer } = await useBackEnds();
const openPage = useChromium();
let url;
const ask = (path, id) => timeFirstWord(() => postJson(url + path, id, { messages }));

beforeAll(async () => {
  const project = await newProject(24);
  cpSync(join(import.meta.dirname, 'next'), project.folder, { recursive: true });
  copyRecipes(project, 'next.config.mjs', 'instrumentation.js', 'app/api/chat/route.js', 'app/page.jsx');
  await project.install([await pack(), ...SDK_3, ...NEWEST_LANGCHAIN, ...PACKAGES]);
  await succeed('node', [NEXT, 'build'], { cwd: project.folder, env: { ...project.appEnv, ...env } });
  url = await startServer(project, (port) => [NEXT, 'start', '--hostname', '127.0.0.1', '--port', port]);
  await Promise.all(['/api/chat', '/secret-shop/chat'].map((path) => ask(path, 'warm')));
});

test("the AI SDK's route is measured at the socket, with no code", async () => {
  const span = await expectWait('ai-sdk', await ask('/api/chat', 'ai-sdk'));

  expect(textOf(span, HTTP_ROUTE)).toBe('/api/chat');
  expect(outline(spans().filter(({ traceId }) => traceId === span.traceId))).toMatch(/^POST \/api\/chat\n/);
});

test('a wrapper in a route with a parameter is one request, with the template as its route', async () => {
  const span = await expectWait('wrapper', await ask('/secret-shop/chat', 'wrapper'));
  const ours = spans().filter(
    ({ traceId, attributes }) => traceId === span.traceId && !attributes.has('next.span_type'),
  );

  expect(textOf(span, HTTP_ROUTE)).toBe('/[shop]/chat');
  expect(ours.map(({ name }) => name).sort()).toEqual(['chat answer', 'request chat', 'wait for first text']);
});

test("useChat gives the page's marks, after the server's", async () => {
  const page = await openPage(url);
  await page.waitForLoadState('networkidle');
  const logged = page.waitForEvent('console', (message) => message.text().includes('firstClientTextMs'));
  await page.fill('input', 'Will it keep me dry?');
  await page.press('input', 'Enter');
  const marks = await (await logged).args()[0].jsonValue();
  const atSocket = numberOf(await requestWithId(marks.requestId), MARK.answer.attribute);
  const inOrder = [300, atSocket, marks.firstClientTextMs, marks.firstDomWriteMs, marks.firstPaintMs];

  expect(inOrder).not.toContain(null);
  expect(inOrder).toEqual(inOrder.toSorted((a, b) => a - b));
  await expectWait(marks.requestId, marks.firstClientTextMs);
});
