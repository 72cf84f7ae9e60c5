import type { AnswerFrom, CallInfo } from '../options.ts';
import { enclosing, type Run, type RunKind } from '../record/runs.ts';

export function matchesCall(answerFrom: AnswerFrom, call: Run, info: CallInfo): boolean {
  if (typeof answerFrom === 'function') return answerFrom(info);
  const { node, agent, tag, runName } = answerFrom;
  const isUnder = (name: string, kind?: RunKind): boolean =>
    enclosing(call, (run) => run.name === name && (!kind || run.kind === kind)) !== undefined;
  return (
    (node === undefined || isUnder(node, 'node')) &&
    (agent === undefined || info.agent === agent || isUnder(agent, 'graph')) &&
    (tag === undefined || info.tags.includes(tag)) &&
    (runName === undefined || isUnder(runName))
  );
}
