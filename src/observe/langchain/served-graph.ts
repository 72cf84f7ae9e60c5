import { type Fields, fieldsOf, stringOf } from '../../fields.ts';
import { takeJob } from '../http/awaited-jobs.ts';
import { activeScope, type Scope } from '../scope.ts';
import { arrivals } from '../start-run.ts';

/**
 * Starts a graph's run. Where LangGraph's server has taken it from its queue, `start` is given the id that the server
 * knows the graph by, and runs inside the HTTP exchange that is waiting for it.
 */
export function startServed(
  config: Fields | undefined,
  start: (graphId: string | undefined) => Scope | undefined,
): Scope | undefined {
  // A subgraph inherits these settings.
  if (activeScope()) return start(undefined);
  const setting = (name: string): string | undefined =>
    stringOf(fieldsOf(config?.configurable)?.[name] ?? fieldsOf(config?.metadata)?.[name]);
  const graphId = setting('graph_id');
  const runId = graphId && setting('run_id');
  const arrival = runId && takeJob(runId);
  return arrival ? arrivals.run(arrival, start, graphId) : start(graphId);
}
