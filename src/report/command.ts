import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { VERSION } from '../attributes.ts';
import { explainTrace } from './explain/explain-trace.ts';
import { findTraces } from './explain/find-traces.ts';
import { HELP } from './help.ts';
import { causeOf, InputError } from './input-error.ts';
import { type Options, parseOptions } from './options.ts';
import { fileSource, type InputFile, inputFiles, rereadable } from './read/files.ts';
import { jaegerSource } from './read/jaeger.ts';
import type { Bytes } from './read/lines.ts';
import { readPriceFile } from './read/price-file.ts';
import type { Source } from './read/source.ts';
import { renderHtml } from './show/html.ts';
import { withProgress } from './show/progress.ts';
import { reportSections } from './show/report-sections.ts';
import type { Section } from './show/section.ts';
import { inert, type Output, renderTerminal } from './show/terminal.ts';
import { buildReport, type Report } from './summarise/report.ts';

export interface Streams {
  stdin: Bytes & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
  env: NodeJS.ProcessEnv;
}

const EXIT = { fine: 0, missed: 1, cannotJudge: 2 } as const;

/** Runs `first-text` with these arguments, and resolves to its exit code. Streams left out are the process's. */
export async function runCommand(args: string[], streams: Partial<Streams> = {}): Promise<number> {
  const { stdin = process.stdin, stdout = process.stdout, stderr = process.stderr, env = process.env } = streams;
  const io = { stdin, stdout, stderr, env };
  try {
    const options = parseOptions(args, env, stdin.isTTY ?? false);
    if (options === 'help') stdout.write(HELP);
    else if (options === 'version') stdout.write(`${VERSION}\n`);
    else if (options.explain !== undefined) await explain(options.explain, options, io);
    else return await report(options, io);
    return EXIT.fine;
  } catch (error) {
    // A fault of ours exits with 2 as well: CI would read Node's own 1 as a missed objective.
    tell(io, error instanceof InputError ? [error.message] : String((error as Error).stack).split('\n'));
    return EXIT.cannotJudge;
  }
}

async function report(options: Options, io: Streams): Promise<number> {
  const ownPrices = options.prices === undefined ? undefined : await readPriceFile(options.prices);
  const result = await withProgress(sourceOf(options, inputFiles(options.files), io), io.stderr, (source) =>
    buildReport(source, { ...options, ownPrices }),
  );
  if (options.json) io.stdout.write(jsonOf(result));
  else print(reportSections(result), io);
  tell(io, result.warnings);
  if (options.html !== undefined) {
    await writePage(options.html, await renderHtml(result));
    tell(io, [`Wrote ${options.html}`]);
  }
  return exitCodeOf(result, options);
}

function exitCodeOf({ groups }: Report, { objectives, failIfWorse }: Options): number {
  const verdicts = groups.map(({ comparison }) => comparison?.overall ?? 'unknown');
  if (groups.some((group) => group.objectives.some(({ met }) => met === false))) return EXIT.missed;
  if (failIfWorse && verdicts.includes('worse')) return EXIT.missed;
  const isJudged = (_: unknown, index: number) => groups.some((group) => group.objectives[index]?.met);
  if (!objectives.every(isJudged)) throw new InputError('No request to judge the objective by.');
  if (failIfWorse && verdicts.every((verdict) => verdict === 'unknown'))
    throw new InputError(
      '--fail-if-worse needs the baseline and another group to have 6 answers each, measured alike.',
    );
  return EXIT.fine;
}

async function explain(id: string, options: Options, io: Streams): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'first-text-'));
  try {
    const files = await rereadable(inputFiles(options.files), io.stdin, folder);
    const { traces, warnings } = await withProgress(sourceOf(options, files, io), io.stderr, (source) =>
      findTraces(source, id),
    );
    tell(io, warnings);
    if (traces.length === 0) {
      const hint = options.jaeger ? ' A request id is looked for within --since, which is 1h unless given.' : '';
      throw new InputError(`No trace or request has the id "${id}".${hint}`);
    }
    const sections = await Promise.all(traces.map((spans) => explainTrace(spans, id, options.jaegerUi)));
    print(sections.flat(), io);
  } finally {
    await rm(folder, { recursive: true });
  }
}

function sourceOf({ jaeger }: Options, files: InputFile[], io: Streams): Source {
  return jaeger ? jaegerSource(jaeger) : fileSource(files, io.stdin);
}

function jsonOf(result: Report): string {
  const groups = result.groups.map(({ curves: _, ...group }) => group);
  const lines = JSON.stringify({ ...result, groups }, null, 2).split('\n');
  // The escapes of `inert` are JSON's own, so the values stay the same.
  return `${lines.map(inert).join('\n')}\n`;
}

async function writePage(path: string, html: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, html);
  } catch (error) {
    throw new InputError(`Cannot write ${path}: ${causeOf(error)}.`);
  }
}

function print(sections: Section[], { stdout, env }: Streams): void {
  const colour = Boolean(stdout.isTTY) && !env.NO_COLOR && env.TERM !== 'dumb';
  stdout.write(renderTerminal(sections, colour));
}

function tell({ stderr }: Streams, messages: readonly string[]): void {
  for (const message of messages) stderr.write(`first-text: ${inert(message)}\n`);
}
