import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf, stringOf } from '../../fields.ts';
import type { RunStart } from '../../record/runs.ts';
import { followCall } from '../follow.ts';
import type { Wrap } from '../patcher.ts';
import { activeContext } from '../scope.ts';
import { className, givenName, signalOf, startRunnable } from './start.ts';

export const EXECUTE_TOOL = { operation: 'execute_tool' };

export function toolFacts(name: string, toolCallId: unknown, returnsDirect = false): RunStart {
  return { kind: 'tool', name, spanName: `execute_tool ${name}`, toolCallId: stringOf(toolCallId), returnsDirect };
}

export const toolCall: Wrap = (original) =>
  function (this: Fields, ...args) {
    const config = fieldsOf(args[1]);
    const scope = guarded('starting a run', () => {
      const context = activeContext();
      const call = args[0]?.type === 'tool_call' ? args[0] : fieldsOf(config?.toolCall);
      const facts = toolFacts(givenName(config, context) ?? className(this), call?.id, this.returnDirect === true);
      return startRunnable(facts, this, config, { context, details: EXECUTE_TOOL });
    });
    return followCall(scope, () => original.apply(this, args), undefined, signalOf(config));
  };
