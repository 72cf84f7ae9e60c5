import type { AnswerFrom, CallInfo } from '../options.ts';
import { enclosing, type Run, type RunKind } from '../record/runs.ts';

type IsUnder = (name: string, kind?: RunKind) => boolean;

export function matchesCall(answerFrom: AnswerFrom, call: Run, info: CallInfo): boolean {
  const isUnder: IsUnder = (name, kind) =>
    enclosing(call, (run) => run.name === name && (!kind || run.kind === kind)) !== undefined;
  return matchesInfo(answerFrom, info, isUnder);
}

/** `isUnder` says whether the call is, or is inside, a run of that name. */
export function matchesInfo(answerFrom: AnswerFrom, info: CallInfo, isUnder: IsUnder): boolean {
  if (typeof answerFrom === 'function') return answerFrom(info);
  const { node, agent, tag, runName } = answerFrom;
  return (
    (node === undefined || isUnder(node, 'node')) &&
    (agent === undefined || info.agent === agent || isUnder(agent, 'graph')) &&
    (tag === undefined || info.tags.includes(tag)) &&
    (runName === undefined || isUnder(runName))
  );
}
