import type { Build } from '../harness/build.ts';
import { type Cost, compare } from '../harness/compare.ts';
import type { Options } from '../harness/options.ts';
import { formatEstimate, type Table, verdict } from '../harness/print.ts';
import { WORKLOADS } from '../workloads/catalogue.ts';

const TARGET_MICROSECONDS = 5;

/** What the rest of a server's traffic pays for our being there. */
export async function* http(build: Build, options: Options): AsyncGenerator<Table> {
  const workload = 'no-model';
  const { size } = WORKLOADS[workload];
  const rows: string[][] = [];
  for (const setting of options.settings) {
    const costs = await compare(build, options, ['langchain', 'ours'], { workload, size, setting });
    const alone = (costs.get('langchain') as Cost).cpu;
    const added = (costs.get('ours') as Cost).cpu;
    const isMet = added.median / size <= TARGET_MICROSECONDS;
    rows.push([`\`${setting}\``, formatEstimate(alone, size, 1), formatEstimate(added, size, 1), verdict(isMet)]);
  }
  yield {
    title: 'CPU in µs for an HTTP request that calls no model. The target is for Node 24.',
    header: ['Setting', "Node's server", 'Added', `At most ${TARGET_MICROSECONDS}`],
    rows,
  };
}
