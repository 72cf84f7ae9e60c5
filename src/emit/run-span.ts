import type { Attributes, Span } from '@opentelemetry/api';
import {
  ATTEMPTS,
  CACHED,
  CALLBACK_BLANK,
  CALLBACK_MS,
  CONNECT_MS,
  FAILED_ATTEMPT,
  GEN_AI,
  GEN_AI_REQUEST,
  IO_KIND,
  NODE,
  TOKEN_PART,
  TOKENS,
} from '../attributes.ts';
import { estimatedInput } from '../derive/tokens/totals.ts';
import type { Attempts } from '../record/attempts.ts';
import { msBetween, roundMs } from '../record/clock.ts';
import type { Call, Run } from '../record/runs.ts';
import type { Timeline } from './timeline.ts';
import { write, writeAll } from './write-attributes.ts';

/** The operation's name, and its provider and model where they are known. */
export function operationAttributes({ details }: Run): Attributes {
  const { operation, model, provider = details.endpoint?.provider } = details;
  const attributes: Attributes = {};
  if (operation) attributes[GEN_AI.operation] = operation;
  if (provider) attributes[GEN_AI.provider] = provider;
  if (model) attributes[GEN_AI.requestModel] = model;
  return attributes;
}

/** What a sampler may want to know of a run. */
export function startAttributes(run: Run): Attributes {
  const { kind, name, facts } = run;
  const attributes = operationAttributes(run);
  if (kind === 'node') attributes[NODE] = name;
  if (kind === 'tool') attributes[GEN_AI.toolName] = name;
  if (facts.toolCallId) attributes[GEN_AI.toolCallId] = facts.toolCallId;
  if (facts.ioKind) attributes[IO_KIND] = facts.ioKind;
  return attributes;
}

export function writeCall(span: Span, { start, firstChunk, firstToken, details }: Call): void {
  const chunkMs = msBetween(start, firstChunk);
  write(span, GEN_AI.timeToFirstChunk, chunkMs === null ? null : Math.round(chunkMs * 1000) / 1e6);
  write(span, CALLBACK_MS, msBetween(start, firstToken?.at));
  write(span, CALLBACK_BLANK, firstToken?.blank);
  write(span, CACHED, details.cached || undefined);
  write(span, GEN_AI.agentName, details.agent);
  write(span, GEN_AI.stream, details.streamed || undefined);
  writeAll(span, GEN_AI_REQUEST, details.parameters);
  write(span, GEN_AI.responseModel, details.responseModel);
  write(span, GEN_AI.responseId, details.responseId);
  // The convention has a reason for each choice. One alone would hide that another choice was cut off.
  const isEach = details.finishReasons?.length === (details.parameters?.choiceCount ?? 1);
  if (isEach) write(span, GEN_AI.finishReasons, details.finishReasons);

  const estimate = estimatedInput({ parts: details.promptParts });
  const reported = details.usage?.input;
  writeAll(span, TOKEN_PART, details.promptParts);
  write(span, TOKENS.toolsUnfiltered, details.toolsUnfiltered);
  write(span, TOKENS.input, reported ?? estimate);
  if (reported !== undefined) span.setAttribute(TOKENS.inputSource, 'reported');
  else if (estimate !== undefined) span.setAttribute(TOKENS.inputSource, 'estimated');
  if (reported !== undefined && estimate !== undefined) span.setAttribute(TOKENS.unattributed, reported - estimate);
}

export function writeAttempts(span: Span, timeline: Timeline, { count, failed, connectMs }: Attempts): void {
  span.setAttribute(ATTEMPTS, count);
  if (connectMs !== undefined) span.setAttribute(CONNECT_MS, roundMs(connectMs));
  for (const { number, at, errorName, httpStatus, retryAfterMs, retriedAt } of failed) {
    const attributes = {
      [FAILED_ATTEMPT.number]: number,
      [FAILED_ATTEMPT.errorType]: errorName,
      [FAILED_ATTEMPT.httpStatus]: httpStatus,
      [FAILED_ATTEMPT.retryAfterMs]: retryAfterMs,
      [FAILED_ATTEMPT.waitMs]: retriedAt === undefined ? undefined : roundMs(retriedAt - at),
    };
    const present = Object.entries(attributes).filter(([, value]) => value !== undefined);
    timeline.event(span, FAILED_ATTEMPT.event, at, Object.fromEntries(present));
  }
}
