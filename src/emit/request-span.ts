import type { Attributes, Span } from '@opentelemetry/api';
import {
  ANSWER,
  CHUNKS,
  DROPPED_RUNS,
  ERROR_TYPE,
  FLOW,
  GEN_AI,
  GROWTH,
  HTTP_ROUTE,
  IMAGE_USAGE,
  LLM_USAGE,
  MEASURED_AT,
  MEASURED_FROM,
  STEP_PREFIX,
  TIME,
  USAGE,
  USEFUL_CHECKED,
  WAIT,
} from '../attributes.ts';
import type { Summary } from '../derive/summary.ts';
import { type Call, nodeOf } from '../record/runs.ts';
import { write, writeAll } from './write-attributes.ts';

/** What a request's span says besides its figures. */
export interface RequestLabels {
  name: string;
  route: string | undefined;
  usefulChecked: boolean;
  droppedRuns: number;
  /** The application's own. */
  attributes: Attributes | undefined;
}

export function writeRequest(span: Span, summary: Summary, labels: RequestLabels, answerSpan: Span | undefined): void {
  const { stats, answer } = summary;
  const { time, tokens } = stats;
  span.setAttribute(MEASURED_FROM, stats.measuredFrom);
  span.setAttribute(MEASURED_AT, stats.measuredAt);
  write(span, HTTP_ROUTE, labels.route);
  write(span, CHUNKS, stats.chunks || undefined);
  write(span, ANSWER.selectedBy, answer?.selectedBy);
  write(span, ANSWER.model, answer?.call?.details.model);
  write(span, ANSWER.provider, answer?.call?.details.provider);
  write(span, ANSWER.node, nodeOf(answer?.author)?.name);
  write(span, ANSWER.spanId, answerSpan?.spanContext().spanId);
  write(span, USEFUL_CHECKED, labels.usefulChecked || undefined);
  write(span, DROPPED_RUNS, labels.droppedRuns || undefined);
  writeAll(span, FLOW, stats);
  writeAll(span, WAIT, stats.wait);
  writeAll(span, TIME, time);
  writeAll(span, USAGE, tokens);
  writeAll(span, LLM_USAGE, tokens?.llm);
  writeAll(span, IMAGE_USAGE, tokens?.image);
  writeAll(span, GROWTH, tokens?.growth);
  for (const step in time?.steps) write(span, `${STEP_PREFIX}${step}_ms`, time.steps[step]);
}

/** The GenAI convention's operation for a request: an agent's where one agent made every call, or else a workflow's. */
export function writeInvocation(span: Span, calls: readonly Call[], name: string): void {
  const first = calls[0]?.details;
  if (first && calls.every(({ details }) => details.inAgent && details.agent === first.agent)) {
    span.setAttribute(GEN_AI.operation, 'invoke_agent');
    write(span, GEN_AI.agentName, first.agent);
    write(span, GEN_AI.provider, first.provider);
  } else {
    span.setAttribute(GEN_AI.operation, 'invoke_workflow');
    span.setAttribute(GEN_AI.workflowName, name);
  }
}

/** A span drops the attributes that come past its limit, so these go last. They never overwrite one of ours. */
export function writeOwnAttributes(span: Span, attributes: Attributes, hasConversation: boolean): void {
  for (const name in attributes) {
    const isOurs =
      name.startsWith('first_text.') ||
      name === ERROR_TYPE ||
      name === GEN_AI.operation ||
      (hasConversation && name === GEN_AI.conversationId);
    if (!isOurs) write(span, name, attributes[name]);
  }
}
