// What first-text and its peers add to LangChain's own cost. Usage: npm run bench -- --help
import { build } from './harness/build.ts';
import { describeRun } from './harness/describe-run.ts';
import { installPeers } from './harness/install-peers.ts';
import { type Options, parseOptions, USAGE } from './harness/options.ts';
import { printTable } from './harness/print.ts';
import { cpu } from './sections/cpu.ts';
import { heap } from './sections/heap.ts';
import { http } from './sections/http.ts';
import { importCost } from './sections/import.ts';
import { marks } from './sections/marks.ts';
import { wide } from './sections/wide.ts';
import { isPeer } from './variants/catalogue.ts';

const SECTIONS = { marks, cpu, http, heap, import: importCost, wide };

async function run(options: Options): Promise<void> {
  const variants = options.sections.some((name) => name === 'cpu' || name === 'import') ? options.variants : [];
  if (variants.some(isPeer)) installPeers();
  const built = build();
  if (!options.quick) console.log(describeRun(options, variants));
  for (const name of options.sections) {
    for await (const table of SECTIONS[name](built, options)) if (!options.quick) printTable(table);
  }
  console.log('\nEvery variant made its spans and delivered every chunk.');
}

try {
  const options = parseOptions(process.argv.slice(2));
  if (options) await run(options);
  else console.log(USAGE);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
