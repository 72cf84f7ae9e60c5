import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { isPeer, VARIANTS, type VariantName } from '../variants/catalogue.ts';
import { SETTINGS, type Setting } from '../worker/settings.ts';
import { COMPARED, WIDE, type WorkloadName } from '../workloads/catalogue.ts';

const SECTIONS = ['marks', 'cpu', 'http', 'heap', 'import', 'wide'] as const;
export type Section = (typeof SECTIONS)[number];

export interface Options {
  sections: Section[];
  /** LangChain alone is always the first. */
  variants: VariantName[];
  compared: WorkloadName[];
  wide: WorkloadName[];
  settings: Setting[];
  rounds: number;
  warmSeconds: number;
  /** Multiplies the sizes of the wide table. */
  scale: number;
  quick: boolean;
  profile: string | undefined;
}

const namesOf = <Name extends string>(record: Record<Name, unknown>): Name[] => Object.keys(record) as Name[];

export const USAGE = `Usage: npm run bench -- [options]      Lists are separated by commas.

  --only LIST       ${SECTIONS.join(', ')}. Default: all but wide; with --workloads, only their tables.
  --wide            The same as --only wide.
  --variants LIST   ${namesOf(VARIANTS).join(', ')}.
                    LangChain alone always runs. http, heap and wide choose their own.
  --workloads LIST  Compared with the peers: ${namesOf(COMPARED).join(', ')}.
                    Wide: ${namesOf(WIDE).join(', ')}.
  --setting LIST    ${namesOf(SETTINGS).join(', ')}. Default: both for cpu and http; heap and wide use the first.
  --rounds N        Measured rounds of about 50 ms for each variant. Default 41.
  --warm SECONDS    CPU that each process spends on warming up. Default 5.
  --scale X         Multiplies the wide table's sizes. Default 1.
  --profile DIR     Writes a CPU profile of each of our variants' measured rounds.
  --quick           Runs the assertions of every table, at small sizes, and prints no figure.

Only a failed assertion fails a run. A missed target does not.`;

/** Undefined if help was asked for. Throws on a bad option. */
export function parseOptions(args: string[]): Options | undefined {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean', default: false } as const;
  const lists = { only: text, variants: text, workloads: text, setting: text };
  const { values } = parseArgs({
    args,
    options: { ...lists, rounds: text, warm: text, scale: text, profile: text, wide: flag, quick: flag, help: flag },
  });
  if (values.help) return undefined;
  const { quick } = values;

  const workloads = list(values.workloads, [...namesOf(COMPARED), ...namesOf(WIDE)]);
  const compared = workloads?.filter((name) => name in COMPARED) ?? namesOf(COMPARED);
  const wide = workloads?.filter((name) => name in WIDE) ?? namesOf(WIDE);
  const usual: Section[] = workloads ? ['cpu', 'wide'] : SECTIONS.filter((name) => quick || name !== 'wide');
  const sections = list(values.wide ? 'wide' : values.only, SECTIONS) ?? usual;
  const variants = list(values.variants, namesOf(VARIANTS)) ?? [
    'ours',
    'unsampled',
    'spans-alone',
    ...namesOf(VARIANTS).filter(isPeer),
  ];
  const hasWork = {
    cpu: compared.length > 0,
    wide: wide.length > 0,
    marks: true,
    http: true,
    heap: true,
    import: true,
  };
  if (!sections.some((name) => hasWork[name])) throw new Error('None of these workloads is in these tables.');
  return {
    sections: sections.filter((name) => hasWork[name]),
    variants: [...new Set<VariantName>(['langchain', ...variants])],
    compared,
    wide,
    settings: list(values.setting, namesOf(SETTINGS)) ?? (quick ? ['server'] : namesOf(SETTINGS)),
    rounds: Math.ceil(positive(values.rounds) ?? (quick ? 1 : 41)),
    warmSeconds: positive(values.warm) ?? (quick ? 0 : 5),
    scale: positive(values.scale) ?? (quick ? 0.1 : 1),
    quick,
    profile: values.profile && resolve(values.profile),
  };
}

function list<Name extends string>(value: string | undefined, known: readonly Name[]): Name[] | undefined {
  const names = value?.split(',') as Name[] | undefined;
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not one of ${known.join(', ')}.`);
  return names;
}

function positive(value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!(Number(value) > 0 && Number.isFinite(Number(value)))) throw new Error(`"${value}" is not a positive number.`);
  return Number(value);
}
