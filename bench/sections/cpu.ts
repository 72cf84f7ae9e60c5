import type { Build } from '../harness/build.ts';
import { type Comparison, type Cost, compare } from '../harness/compare.ts';
import type { Options } from '../harness/options.ts';
import { formatEstimate, formatRatio, type Table, verdict } from '../harness/print.ts';
import { isPeer, VARIANTS, type VariantName } from '../variants/catalogue.ts';
import { SETTINGS } from '../worker/settings.ts';
import { WORKLOADS, type WorkloadName } from '../workloads/catalogue.ts';

/** The goal for our added CPU, as a share of the cheapest peer's. No peer estimates a prompt's tokens. */
const GOALS: Partial<Record<WorkloadName, number>> = { long: 0.2, prompt: 1 };
const USUAL_GOAL = 0.5;
const UNSAMPLED_SHARE = 0.5;
const FIRST_TEXT_MICROSECONDS = 200;

/** Added CPU and the first text's delay, for each setting. */
export async function* cpu(build: Build, options: Options): AsyncGenerator<Table> {
  const { variants, compared, settings } = options;
  const peers = variants.filter(isPeer);
  const header = ['', ...compared.map((workload) => WORKLOADS[workload].title)];

  for (const setting of settings) {
    const columns = new Map<WorkloadName, Comparison>();
    for (const workload of compared) {
      const { size } = WORKLOADS[workload];
      columns.set(workload, await compare(build, options, variants, { workload, size, setting }));
    }
    type Cell = (costOf: (variant: VariantName) => Cost, workload: WorkloadName) => string;
    const row = (title: string, cell: Cell): string[] => [
      title,
      ...[...columns].map(([workload, costs]) => cell((variant) => costs.get(variant) as Cost, workload)),
    ];
    const rowPerVariant = (cell: (cost: Cost) => string): string[][] =>
      variants.map((variant) =>
        row(VARIANTS[variant].title + (variant === 'langchain' ? ' (total)' : ''), (costOf) => cell(costOf(variant))),
      );
    const targetRow = (isMeasured: boolean, title: string, cell: Cell): string[][] =>
      isMeasured && variants.includes('ours') ? [row(title, cell)] : [];

    yield {
      title: `Added CPU per request in µs, export included [spans]. Setting \`${setting}\`: ${SETTINGS[setting]}.`,
      header,
      rows: [
        ...rowPerVariant(({ cpu, spans }) => `${formatEstimate(cpu)} [${spans}]`),
        ...targetRow(peers.length > 0, 'first-text ÷ cheapest peer', (costOf, workload) => {
          // Only a peer that records the same runs compares. One of our spans is the wait, which is no run.
          const equals = peers.map(costOf).filter(({ spans }) => spans >= costOf('ours').spans - 1);
          // No peer records the HTTP exchange, so a served chat is compared with them all.
          const cheapest = Math.min(...(equals.length > 0 ? equals : peers.map(costOf)).map(({ cpu }) => cpu.median));
          return formatRatio(costOf('ours').cpu.median, cheapest, GOALS[workload] ?? USUAL_GOAL);
        }),
        ...targetRow(variants.includes('unsampled'), 'Unsampled ÷ sampled', (costOf) =>
          formatRatio(costOf('unsampled').cpu.median, costOf('ours').cpu.median, UNSAMPLED_SHARE),
        ),
      ],
    };
    yield {
      title: `Delay added to the first text in µs of wall time. Setting \`${setting}\`.`,
      header,
      rows: [
        ...rowPerVariant(({ firstText }) => formatEstimate(firstText)),
        ...targetRow(true, `first-text under ${FIRST_TEXT_MICROSECONDS}`, (costOf) =>
          verdict(costOf('ours').firstText.median < FIRST_TEXT_MICROSECONDS),
        ),
      ],
    };
  }
}
