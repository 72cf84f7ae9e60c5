import { type Context, createContextKey } from '@opentelemetry/api';
import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf } from '../../fields.ts';
import { COMPLETED } from '../../record/runs.ts';
import { errorOutcome } from '../outcome.ts';
import type { Method, Wrap } from '../patcher.ts';
import { activeContext, type Scope, within } from '../scope.ts';
import { startFor } from './runnables.ts';
import { handBack, signalOf } from './start.ts';

// A sequence runs a batch step by step: every input through the first, and then every input through the second. So each
// input's scope goes along in the context, and is entered where a step takes that input up.

const BATCH = createContextKey('first-text batch');

export function isInBatch(context: Context): boolean {
  return context.getValue(BATCH) !== undefined;
}

export const sequenceBatch: Wrap = (original) =>
  function (this: Fields, ...args) {
    const [inputs, options] = args;
    const context = activeContext();
    if (!Array.isArray(inputs) || isInBatch(context)) return original.apply(this, args);
    const configOf = (index: number): Fields | undefined => fieldsOf(Array.isArray(options) ? options[index] : options);
    const scopes = inputs.map((_, index) => startFor(this, configOf(index), context));
    if (!scopes.some(Boolean)) return original.apply(this, args);
    const end = (outputs: unknown[] | undefined, error?: unknown): void => {
      for (const [index, scope] of scopes.entries()) {
        const output = outputs?.[index];
        const hasFailed = !outputs || output instanceof Error;
        if (scope && !hasFailed) guarded('reading a result', () => handBack(scope, output));
        scope?.end(hasFailed ? errorOutcome(output ?? error, signalOf(configOf(index))) : COMPLETED);
      }
    };
    return within(context.setValue(BATCH, scopes), () => original.apply(this, args)).then(
      (outputs: unknown[]) => {
        end(outputs);
        return outputs;
      },
      (error: unknown) => {
        end(undefined, error);
        throw error;
      },
    );
  };

/** `Runnable.batch` invokes its inputs in order. */
export const stepBatch: Wrap = (original) =>
  function (this: Fields, ...args) {
    const context = activeContext();
    const scopes = context.getValue(BATCH) as (Scope | undefined)[] | undefined;
    if (!scopes) return original.apply(this, args);
    const outside = context.deleteValue(BATCH);
    // A retry takes up only the inputs that failed, and does not say which.
    const waiting = args[0]?.length === scopes.length ? [...scopes] : [];
    const invoke: Method = (...call) => within(waiting.shift() ?? outside, () => (this.invoke as Method)(...call));
    // The stand-in has none of the runnable's private fields, so what `batch` calls on it goes to the real one.
    const _getOptionsList = (this._getOptionsList as Method).bind(this);
    return original.apply(Object.assign(Object.create(this), { invoke, _getOptionsList }), args);
  };
