import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ADAPTERS } from './support/adapters.ts';
import { runCell } from './support/run-cell.ts';
import { SCENARIOS } from './support/scenarios.ts';
import { supportTable } from './support/support-table.ts';
import { startTracing } from './support/tracing.ts';
import { WAYS } from './support/ways.ts';

const traced = startTracing();
const results = [];

test('every adapter uses the same copy of core', () => {
  const found = JSON.parse(execSync('npm query "#@langchain/core"', { cwd: import.meta.dirname, encoding: 'utf8' }));

  expect(found.map(({ location }) => location)).toEqual(['node_modules/@langchain/core']);
});

describe.concurrent('every fact is right, or dropped by the adapter', () => {
  for (const [scenarioName, scenario] of Object.entries(SCENARIOS)) {
    for (const [name, adapter] of Object.entries(ADAPTERS)) {
      for (const [wayName, way] of Object.entries(WAYS)) {
        for (const byInit of adapter.init && !way.isUnbound ? [false, true] : [false]) {
          const result = { adapter: name, way: wayName, dropped: [] };
          if (!byInit) results.push(result);
          test(`${name}${byInit ? ' by initChatModel' : ''}, ${wayName}: ${scenarioName}`, async ({ expect }) => {
            const { dropped, wrong } = await runCell(traced, { adapter, way, scenario, byInit });
            result.dropped = dropped;
            expect(wrong, JSON.stringify(wrong)).toEqual({});
          });
        }
      }
    }
  }
});

test('the support table in the docs is what was found. `npm run test:adapters -- --update` rewrites it', async () => {
  const page = `${import.meta.dirname}/../../docs/adapters.md`;
  const current = readFileSync(page, 'utf8').replace(/^\| Adapter \|.*(\n\|.*)*/m, supportTable(ADAPTERS, results));

  expect(current).toContain('| Cohere |');
  await expect(current).toMatchFileSnapshot(page);
});
