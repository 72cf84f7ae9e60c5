import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, isFields } from '../../fields.ts';
import type { RunDetails, RunStart } from '../../record/runs.ts';
import { followCall } from '../follow.ts';
import type { Patcher, Wrap } from '../patcher.ts';
import { activeContext, type Scope } from '../scope.ts';
import { openScopeIn, startChild } from '../start-run.ts';
import { noteRetrieved } from './retrieval-results.ts';

export interface TracedMethod {
  facts: RunStart;
  details?: RunDetails;
  parent?: Scope | undefined;
}

/**
 * Traces methods of a class that has no base method to patch, whenever they run inside a request. `describe` returns
 * nothing for a call that is not to be a run. True where all of them could be patched.
 */
export function traceMethods(
  patcher: Patcher,
  instance: unknown,
  names: string[],
  describe: (around: Scope, instance: Fields) => TracedMethod | undefined,
): boolean {
  const wrap: Wrap = (original) =>
    function (...args) {
      const scope = guarded('starting a run', () => {
        const context = activeContext();
        const around = openScopeIn(context);
        const traced = around && describe(around, this);
        return traced && startChild(traced.parent ?? around, traced.facts, { context, details: traced.details });
      });
      return followCall(
        scope,
        () => original.apply(this, args),
        (result) => noteRetrieved(scope, result),
      );
    };
  const patchAll = (): boolean =>
    names.filter((name) => patcher.inherited(instance as object, name, wrap)).length === names.length;
  return isFields(instance) && guarded('patching a class', patchAll) === true;
}
