import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { InputError } from './input-error.ts';
import { parseBaseUrl, parseHeaders, parseObjective, parsePageSize, parseTime } from './option-values.ts';
import { STDIN } from './read/files.ts';
import type { JaegerQuery } from './read/jaeger.ts';
import type { Question } from './summarise/report.ts';

export interface Options extends Question {
  /** The id to explain. Without one, the command is `report`. */
  explain: string | undefined;
  files: string[];
  jaeger: JaegerQuery | undefined;
  json: boolean;
  failIfWorse: boolean;
  prices: string | undefined;
  html: string | undefined;
}

const FLAGS = {
  jaeger: { type: 'string' },
  'jaeger-ui': { type: 'string' },
  header: { type: 'string', multiple: true },
  'page-size': { type: 'string' },
  service: { type: 'string' },
  since: { type: 'string' },
  until: { type: 'string' },
  by: { type: 'string' },
  baseline: { type: 'string' },
  slo: { type: 'string', multiple: true },
  'fail-if-worse': { type: 'boolean' },
  prices: { type: 'string' },
  json: { type: 'boolean' },
  html: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>['values'];

export function parseOptions(
  args: string[],
  env: NodeJS.ProcessEnv,
  stdinIsTerminal: boolean,
): Options | 'help' | 'version' {
  const { values: flags, positionals } = splitArgs(args);
  const [command, ...files] = positionals;
  if (flags.version) return 'version';
  if (flags.help || command === 'help') return 'help';
  if (command !== 'report' && command !== 'explain') throw usage('The command is "report" or "explain".');

  const explain = command === 'explain' ? files.shift()?.trim() : undefined;
  if (command === 'explain') {
    if (!explain) throw usage('explain needs a trace id or a request id.');
    refuse(flags, ['by', 'baseline', 'slo', 'fail-if-worse', 'prices', 'json', 'html'], 'goes with report');
  }
  if (flags.by === undefined) refuse(flags, ['baseline'], 'needs --by');
  if (flags.baseline === undefined) refuse(flags, ['fail-if-worse'], 'needs --by and --baseline');
  if (flags.jaeger === undefined) {
    refuse(flags, ['header', 'page-size'], 'needs --jaeger');
    if (files.length === 0 && stdinIsTerminal) throw usage('Give a file of spans, or --jaeger URL.');
    if (files.length === 0) files.push(STDIN);
    if (files.some((file) => /^https?:\/\//.test(file))) throw usage("Give Jaeger's address after --jaeger.");
  } else if (files.length) {
    throw usage('Give files or --jaeger, not both. For links from a file, use --jaeger-ui.');
  }
  const { html, service, by, baseline } = flags;
  // "--html spans.jsonl", with the page's name forgotten, must not overwrite the spans.
  if (html !== undefined && (/\.(nd)?jsonl?$/i.test(html) || files.some((file) => resolve(file) === resolve(html)))) {
    throw usage(`--html takes the page to write, and "${html}" looks like a file of spans.`);
  }

  const nowMs = Date.now();
  const time = (name: 'since' | 'until') =>
    flags[name] === undefined ? undefined : parseTime(`--${name}`, flags[name], nowMs);
  const [sinceMs, untilMs] = [time('since'), time('until')];
  if (sinceMs !== undefined && sinceMs >= (untilMs ?? nowMs)) throw usage('--since must be before --until, or now.');
  const jaeger = jaegerOf(flags, env, sinceMs, untilMs ?? nowMs);
  return {
    explain,
    files: [...new Set(files)],
    jaeger,
    jaegerUi: flags['jaeger-ui'] === undefined ? jaeger?.url : parseBaseUrl('--jaeger-ui', flags['jaeger-ui']),
    fromMs: jaeger?.fromMs ?? sinceMs,
    toMs: jaeger?.toMs ?? untilMs,
    service,
    by,
    baseline,
    objectives: (flags.slo ?? []).map(parseObjective),
    failIfWorse: flags['fail-if-worse'] ?? false,
    prices: flags.prices,
    json: flags.json ?? false,
    html,
  };
}

function jaegerOf(flags: Flags, env: NodeJS.ProcessEnv, fromMs: number | undefined, toMs: number) {
  if (flags.jaeger === undefined) return undefined;
  return {
    url: parseBaseUrl('--jaeger', flags.jaeger),
    headers: parseHeaders(flags.header ?? [], env.FIRST_TEXT_JAEGER_AUTH),
    service: flags.service,
    fromMs: fromMs ?? parseTime('--since', '1h', toMs),
    toMs,
    pageSize: parsePageSize(flags['page-size'] ?? '500'),
  } satisfies JaegerQuery;
}

function splitArgs(args: string[]): { values: Flags; positionals: string[] } {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch (error) {
    // Node's first sentence names the fault. The rest is about dashes in positional arguments.
    throw usage(`${(error as Error).message.split(/\.\s/)[0]}.`);
  }
}

function refuse(flags: Flags, names: (keyof Flags)[], reason: string): void {
  const given = names.find((name) => flags[name] !== undefined);
  if (given) throw usage(`--${given} ${reason}.`);
}

function usage(problem: string): InputError {
  return new InputError(`${problem} See first-text --help.`);
}
