import { WAITED_MS } from '../../attributes.ts';
import type { StepName } from '../step-name.ts';
import { figure, type Row } from './figures.ts';
import { answerCallOf, callsOf, type RequestRecord, START_US, TOTAL_MS } from './records.ts';
import { type Branch, type SpanTree, spanKey } from './span-tree.ts';

/** A node, tool, retriever, pause or model call of one request. Times count from the request's start. */
export interface Step extends StepName {
  parent: Step | undefined;
  /** The node that it is, or is in. */
  node: string | undefined;
  startMs: number;
  endMs: number;
  /** 0 off the critical path. */
  waitedMs: number;
  hasFailed: boolean;
  isAnswer: boolean;
  /** A model call's figures. */
  call: Row | undefined;
}

/** Only its share of the wait tells a `frameworkStep`'s span from any other, and one that is sent early lacks that. */
const UNNAMED: StepName = { kind: 'pause', name: 'framework step' };

/** Every step comes after the one that it is in. */
export function stepsOf(request: RequestRecord, tree: SpanTree): Step[] {
  const { lastCall, earlyShares } = request;
  const startUs = figure(request, START_US) ?? 0;
  const answerRow = answerCallOf(request)?.row;
  const steps: Step[] = [];
  const seen = new Set<number>();
  const rootKey = spanKey(request.owner, request.spanId);
  const own = ownCall(request, rootKey, startUs);
  const pending = [{ branches: own ? [own] : tree.childrenOf(rootKey), parent: undefined as Step | undefined }];
  for (const { branches, parent } of pending) {
    for (const branch of branches) {
      const { key, callRow, hasFailed } = branch;
      if (seen.size === seen.add(key).size) continue;
      const earlyMs = earlyShares?.get(key);
      const named = branch.step ?? (earlyMs === undefined ? undefined : UNNAMED);
      const step: Step | undefined = named && {
        kind: named.kind,
        name: named.name,
        parent,
        node: named.kind === 'node' ? named.name : parent?.node,
        startMs: (branch.startUs - startUs) / 1000,
        endMs: (branch.startUs - startUs + branch.durationUs) / 1000,
        waitedMs: branch.waitedMs ?? earlyMs ?? 0,
        hasFailed,
        isAnswer: callRow !== undefined && callRow === answerRow,
        call: lastCall && callRow !== undefined ? { table: lastCall.table, row: callRow } : undefined,
      };
      if (step) steps.push(step);
      pending.push({ branches: tree.childrenOf(key), parent: step ?? parent });
    }
  }
  return steps;
}

/** The span of a call outside any request plays both parts. */
function ownCall(request: RequestRecord, key: number, startUs: number): Branch | undefined {
  const call = callsOf(request).find(({ spanId }) => spanId === request.spanId);
  return (
    call && {
      key,
      step: { kind: 'model', name: call.model.requested ?? request.name },
      startUs,
      durationUs: (figure(request, TOTAL_MS) ?? 0) * 1000,
      waitedMs: figure(request, WAITED_MS),
      hasFailed: false,
      callRow: call.row,
    }
  );
}
