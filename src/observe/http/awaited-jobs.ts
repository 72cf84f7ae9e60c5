import { shared } from '../../shared-state.ts';
import type { Arrival } from '../start-run.ts';

// A server that hands its work to a queue runs it outside the HTTP request's async context. What links the two is the
// job's id, which such a server gives its client at the end of the response's `Content-Location`.

const ENDS_IN_UUID = /\/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$/;
/** A job whose client has left may never run, so the oldest are forgotten. */
const MAX_JOBS = 1_000;

const awaited = shared('awaited jobs', () => new Map<string, Arrival>());

/** Returns the id of the job that `location` names, if it names one. */
export function awaitJob(location: string | undefined, arrival: Arrival): string | undefined {
  const id = location && ENDS_IN_UUID.exec(location)?.[1];
  if (!id) return undefined;
  awaited.set(id, arrival);
  if (awaited.size > MAX_JOBS) takeJob(awaited.keys().next().value as string);
  return id;
}

/** What is waiting for this job. It is given out once. */
export function takeJob(id: string): Arrival | undefined {
  const arrival = awaited.get(id);
  awaited.delete(id);
  return arrival;
}
