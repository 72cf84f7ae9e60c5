import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf } from '../../fields.ts';
import { followCall } from '../follow.ts';
import type { Wrap } from '../patcher.ts';
import { activeContext } from '../scope.ts';
import { ModelCall } from './model-call.ts';
import { invoking } from './runnables.ts';
import { className, signalOf, startRunnable } from './start.ts';

/** What a runnable that calls a model, but is no chat or text model, gives as its `runType`. A decision model does. */
export const MODEL_RUN_TYPE = 'llm';

/** For `_callWithConfig(work, input, config)`. */
export const callingWithConfig: Wrap = (original) => {
  const asStep = invoking(1)(original);
  return function (this: Fields, ...args) {
    const config = fieldsOf(args[2]);
    if (config?.runType !== MODEL_RUN_TYPE) return asStep.apply(this, args);
    const call = guarded('starting a run', () => startCall(this, config));
    const succeed = (output: unknown): void => call?.decided(output);
    return followCall(call?.scope, () => original.apply(this, args), succeed, signalOf(config));
  };
};

function startCall(runnable: Fields, config: Fields): ModelCall | undefined {
  const facts = { kind: 'model', name: className(runnable) } as const;
  const scope = startRunnable(facts, undefined, config, { context: activeContext(), details: { operation: 'chat' } });
  if (!scope?.request) return undefined;
  const metadata = fieldsOf(config.metadata);
  const call = new ModelCall(scope, scope.request, { prompt: undefined, metadata, tags: undefined });
  call.requested({ lsParams: metadata, params: undefined, family: undefined, outputFormat: undefined });
  return call;
}
