import { guarded } from '../emit/diagnostics.ts';
import { activeContext } from '../observe/scope.ts';
import { startRun } from '../observe/start-run.ts';
import { followPause } from './pause-io.ts';

/** Times a framework action that we cannot see, such as `graph.compile()`, and returns what it returns. */
export function frameworkStep<Result>(name: string, action: () => Result): Result {
  const facts = { kind: 'step', name, spanName: name, isPause: true } as const;
  return followPause(
    guarded('starting a step', () => startRun(facts, { context: activeContext() })),
    action,
  );
}
