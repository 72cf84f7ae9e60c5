import type { VariantName } from '../variants/catalogue.ts';
import type { Job, Library, MakeJob } from './job.ts';

export interface Workload {
  title: string;
  size: number;
  unit: string;
  /** Which of ours the wide table runs it with, if not the default one. */
  variant?: VariantName;
  load(size: number, library: Library): Promise<Job>;
}

// Loaded on demand: once LangGraph is imported, even a lone model call runs in an async context.
const streams = () => import('./streams.ts');
const calls = () => import('./library-calls.ts');
const graphs = () => import('./graphs.ts');
const served = () => import('./served.ts');
const agents = () => import('./agent.ts');

function workload<Name extends string>(
  title: string,
  [size, unit]: [number, string],
  module: () => Promise<Record<NoInfer<Name>, MakeJob>>,
  name: Name,
): Workload {
  return { title, size, unit, load: async (size, library) => (await module())[name](size, library) };
}

export const COMPARED = {
  short: workload('20 chunks', [20, 'chunks'], streams, 'stream'),
  long: workload('2,000 chunks', [2_000, 'chunks'], streams, 'stream'),
  prompt: workload('200 kB prompt, 20 tools', [200, 'kB'], streams, 'largePrompt'),
  graph: workload('5-node graph', [20, 'words'], graphs, 'updates'),
  served: workload('20 chunks, served as SSE', [20, 'chunks'], served, 'chat'),
};

const CHUNKS: [number, string] = [200, 'chunks'];

export const WIDE = {
  stream: workload('No wrapper', CHUNKS, streams, 'stream'),
  'trace-stream': workload('traceStream', CHUNKS, calls, 'traceStream'),
  'trace-request': workload('traceRequest', CHUNKS, calls, 'traceRequest'),
  'pause-io': workload('pauseIO, in traceStream', [20, 'pauses'], calls, 'pauseIO'),
  handler: { ...workload('FirstTextHandler alone', CHUNKS, streams, 'stream'), variant: 'handler' },
  metrics: { ...workload('Metrics on', CHUNKS, streams, 'stream'), variant: 'metrics' },
  'never-useful': workload('isUseful never true', CHUNKS, calls, 'neverUseful'),
  'never-useful-json': workload('isUseful never true, JSON', CHUNKS, calls, 'neverUsefulJson'),
  'estimate-prompt': workload('estimatePrompt', [20, 'messages'], calls, 'estimatePrompt'),
  'fresh-tools': workload('New tool objects each time', [20, 'tools'], streams, 'freshTools'),
  events: workload('chatResponse to readChatEvents', CHUNKS, calls, 'events'),
  chain: workload('Chain with a parser', CHUNKS, streams, 'chain'),
  'graph-messages': workload('Graph, messages mode', CHUNKS, graphs, 'messages'),
  'graph-values': workload('Graph, values mode', [20, 'steps'], graphs, 'values'),
  concurrent: workload('Concurrent streams', [1_000, 'streams'], streams, 'concurrent'),
  'no-model': workload('HTTP requests with no model call', [100, 'requests'], served, 'plain'),
  agent: workload('createAgent', [200, 'steps'], agents, 'agent'),
} satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof COMPARED | keyof typeof WIDE;
export const WORKLOADS: Record<WorkloadName, Workload> = { ...COMPARED, ...WIDE };
