import { DROPPED_RUNS, MEASURED_AT, MEASURED_FROM } from '../../attributes.ts';
import { groupByKey } from '../group-by-key.ts';
import { InputError } from '../input-error.ts';
import { LIMITS } from '../limits.ts';
import type { Source } from '../read/source.ts';
import { areAlike, describeBasis } from './basis.ts';
import { cachedChunkTimes } from './cache.ts';
import { Collector, type Selection, tooManyGroups } from './collector.ts';
import { compare } from './compare.ts';
import { figure } from './figures.ts';
import { type Group, measure } from './group.ts';
import { type Joined, join, startOf } from './join.ts';
import { judgeObjective, type Objective } from './objective.ts';
import { type OwnPrices, PriceList } from './prices.ts';
import { callsOf, type RequestRecord } from './records.ts';
import type { SpanTree } from './span-tree.ts';

export interface Question extends Selection {
  baseline: string | undefined;
  objectives: Objective[];
  jaegerUi: string | undefined;
  ownPrices?: OwnPrices | undefined;
}

export interface Report {
  source: string;
  /** What was asked for, and the starts of the first and last request in it. */
  window: Record<'from' | 'to' | 'first' | 'last', string | null>;
  requests: number;
  by: string | null;
  baseline: string | null;
  warnings: string[];
  groups: Group[];
}

/** The key of the requests that lack the attribute of `--by`. */
const NO_VALUE = '(none)';

export async function buildReport(source: Pick<Source, 'name' | 'read'>, question: Question): Promise<Report> {
  const { requests, tree, warnings } = await readRequests(source, question);
  const iso = (ms: number | undefined) => (ms === undefined ? null : new Date(ms).toISOString());
  const started = (request: RequestRecord | undefined) => iso(request && startOf(request) / 1000);
  const { fromMs, toMs, by = null, baseline = null } = question;
  const groups = groupsOf(requests, tree, question);
  return {
    source: source.name,
    window: { from: iso(fromMs), to: iso(toMs), first: started(requests[0]), last: started(requests.at(-1)) },
    requests: requests.length,
    by,
    baseline,
    warnings: [...warnings, ...groups.flatMap((group) => unlikeWaits(group, baselineOf(group, { groups, baseline })))],
    groups,
  };
}

/** The group that `group` is compared with. */
export function baselineOf(group: Group, { groups, baseline }: Pick<Report, 'groups' | 'baseline'>): Group | undefined {
  return groups.find((other) => other !== group && other.key === baseline && other.service === group.service);
}

function unlikeWaits({ key, measured: [usual, ...others] }: Group, baseline: Group | undefined): string[] {
  if (!usual) return [];
  const warnings: string[] = [];
  const other = others.find((basis) => !areAlike(basis, usual));
  const theirs = baseline?.measured[0];
  if (other) {
    const attribute = other.at === usual.at ? MEASURED_FROM : MEASURED_AT;
    const both = `${describeBasis(usual)} and ${describeBasis(other)}`;
    warnings.push(`"${key}" pools waits measured ${both}. Part them with --by ${attribute}.`);
  }
  if (theirs && !areAlike(theirs, usual)) {
    const both = `${describeBasis(usual)}, and the baseline ${describeBasis(theirs)}`;
    warnings.push(`"${key}" was measured ${both}: their waits cover different stretches.`);
  }
  return warnings;
}

async function readRequests(source: Pick<Source, 'read'>, question: Question) {
  const collector = new Collector(question);
  const warnings = await source.read((span) => collector.add(span));
  const joined = join(collector, question);
  const gaps = gapsIn(joined, collector, question);
  // Model calls show that the instrumentation is registered and the selection is right: only their requests are missing.
  if (joined.requests.length === 0 && joined.callsWithoutRequest === 0) gaps.unshift(whyEmpty(collector, question));
  return { requests: joined.requests, tree: collector.tree, warnings: [...warnings, ...gaps] };
}

function groupsOf(all: readonly RequestRecord[], tree: SpanTree, question: Question): Group[] {
  const { by, baseline, objectives, jaegerUi } = question;
  const prices = new PriceList(question.ownPrices);
  const keyOf = ({ owner, value }: RequestRecord) => (by === undefined ? owner.service : (value ?? NO_VALUE));
  const keys = new Set(all.map(keyOf));
  if (by !== undefined && keys.size - Number(keys.has(NO_VALUE)) > LIMITS.groups) throw tooManyGroups(by);
  if (baseline !== undefined && keys.size > 0 && !keys.has(baseline)) {
    throw new InputError(`No request has ${by} = "${baseline}". The values are: ${[...keys].sort().join(', ')}.`);
  }

  const groups = [...groupByKey(all, (request) => request.owner.service)].flatMap(([service, ofService]) => {
    // What a cache saves shows only beside calls that had one, which may be the baseline's.
    const surroundings = { tree, prices, jaegerUi, cachedChunkMs: cachedChunkTimes(ofService.flatMap(callsOf)) };
    const sides = [...groupByKey(ofService, keyOf)].map(([key, requests]) => ({
      key,
      requests,
      measures: measure(requests, surroundings),
    }));
    const base = sides.find(({ key }) => key === baseline);
    return sides.map((side) => ({
      key: side.key,
      service,
      ...side.measures,
      comparison: base && base !== side ? compare(side, base) : null,
      objectives: objectives.map((objective) => judgeObjective(objective, side.requests)),
    }));
  });
  const place = ({ key }: Group) => (key === baseline ? -1 : Number(key === NO_VALUE));
  const alphabetical = new Intl.Collator('en', { numeric: true }).compare;
  return groups.sort((a, b) => alphabetical(a.service, b.service) || place(a) - place(b) || alphabetical(a.key, b.key));
}

function gapsIn(joined: Joined, { withDroppedAttributes }: Collector, { by }: Question): string[] {
  const { requests, callsWithoutRequest, pagesWithoutRequest } = joined;
  const capped = requests.filter((request) => figure(request, DROPPED_RUNS)).length;
  const counted: [string, number][] = [
    ['Model calls left out because their request is still running or its span was lost', callsWithoutRequest],
    ['Page submits left out because no server request is in their trace', pagesWithoutRequest],
    ['Requests with more runs than are traced, whose time and token figures are incomplete', capped],
    [
      'Spans that the SDK dropped attributes from, whose figures may be missing (see OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT)',
      withDroppedAttributes.size,
    ],
  ];
  const gaps = counted.filter(([, count]) => count).map(([what, count]) => `${what}: ${count}.`);
  if (by !== undefined && requests.length > 0 && requests.every((request) => request.value === undefined)) {
    gaps.push(`No request, answer call or resource has the attribute "${by}".`);
  }
  return gaps;
}

function whyEmpty({ spans, services, excluded }: Collector, { service }: Question): string {
  if (excluded.size) return 'No request started in this window. Widen it with --since.';
  if (services.size) return `No request is of the service "${service}". Found: ${[...services].sort().join(', ')}.`;
  if (spans) return 'There are spans, but none is a request. Is FirstTextInstrumentation registered?';
  return 'No spans found.';
}
