import {
  type Attributes,
  type Counter,
  createNoopMeter,
  type Histogram,
  type MeterProvider,
  metrics,
} from '@opentelemetry/api';
import { ANSWER, ERROR_TYPE, GEN_AI, METRIC, REQUEST_NAME, SCOPE_NAME, STATUS, VERSION } from '../attributes.ts';
import type { Summary } from '../derive/summary.ts';
import { msBetween } from '../record/clock.ts';
import type { Run } from '../record/runs.ts';
import { output, providers } from './providers.ts';
import { operationAttributes } from './run-span.ts';

export type Instruments = Record<Exclude<keyof typeof METRIC, 'requests'>, Histogram> & { requests: Counter };

// The GenAI convention's boundaries.
const CALL_SECONDS = Array.from({ length: 14 }, (_, step) => 0.01 * 2 ** step);
const TOKEN_COUNTS = Array.from({ length: 14 }, (_, step) => 4 ** step);
// Finer than the convention's doubling, where objectives are set: a percentile is only as good as its bucket.
const WAIT_SECONDS = [
  0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10, 15, 20, 30, 60, 120,
];

const TOKENS_PER_SECOND = [1, 2, 5, 10, 15, 20, 30, 40, 60, 80, 120, 160, 250, 500, 1000];

const byProvider = new WeakMap<MeterProvider, Instruments | null>();

/** Undefined while nothing reads metrics. A meter taken before the SDK starts stays a no-op, so each request asks. */
export function currentInstruments(): Instruments | undefined {
  if (output.isMuted) return undefined;
  return (providers.meter && instrumentsOf(providers.meter)) ?? instrumentsOf(metrics.getMeterProvider());
}

function instrumentsOf(provider: MeterProvider): Instruments | undefined {
  let instruments = byProvider.get(provider);
  if (instruments === undefined) {
    instruments = createInstruments(provider);
    byProvider.set(provider, instruments);
  }
  return instruments ?? undefined;
}

function createInstruments(provider: MeterProvider): Instruments | null {
  const meter = provider.getMeter(SCOPE_NAME, VERSION);
  if (meter === createNoopMeter()) return null;
  const histogram = (name: string, description: string, unit: string, explicitBucketBoundaries: number[]): Histogram =>
    meter.createHistogram(name, { description, unit, advice: { explicitBucketBoundaries } });
  return {
    duration: histogram(METRIC.duration, 'GenAI operation duration', 's', CALL_SECONDS),
    firstChunk: histogram(METRIC.firstChunk, 'Time to the first chunk of a streamed call', 's', CALL_SECONDS),
    tokenUsage: histogram(METRIC.tokenUsage, 'Tokens that the provider reported', '{token}', TOKEN_COUNTS),
    answer: histogram(METRIC.answer, 'Time until the first answer text left the request', 's', WAIT_SECONDS),
    useful: histogram(METRIC.useful, 'Time until the answer was first useful', 's', WAIT_SECONDS),
    stall: histogram(METRIC.stall, "The longest wait between two pieces of the answer's text", 's', WAIT_SECONDS),
    speed: histogram(METRIC.speed, "The speed of the answer's call", '{token}/s', TOKENS_PER_SECOND),
    requests: meter.createCounter(METRIC.requests, { description: 'Requests by outcome', unit: '{request}' }),
  };
}

/** Counts a call to a language or an embedding model. Other runs are not counted. */
export function recordOperation(instruments: Instruments, run: Run): void {
  const { start, end, firstChunk, outcome, details } = run;
  if (!details.operation || !end || run.kind === 'tool' || run.facts.ioKind === 'retrieval') return;
  const attributes = operationAttributes(run);
  const errorName = outcome?.errorName;
  const firstChunkMs = msBetween(start, firstChunk);
  instruments.duration.record(
    (end.at - start.at) / 1000,
    errorName ? { ...attributes, [ERROR_TYPE]: errorName } : attributes,
  );
  if (firstChunkMs !== null) instruments.firstChunk.record(firstChunkMs / 1000, attributes);
  for (const type of ['input', 'output'] as const) {
    const count = details.usage?.[type];
    if (count !== undefined) instruments.tokenUsage.record(count, { ...attributes, [GEN_AI.tokenType]: type });
  }
}

export function recordRequest(instruments: Instruments, name: string, { stats, answer }: Summary): void {
  instruments.requests.add(1, { [REQUEST_NAME]: name, [STATUS]: stats.status });
  if (stats.firstAnswerTextMs === null) return;
  const { model, provider } = answer?.call?.details ?? {};
  const attributes: Attributes = { [REQUEST_NAME]: name, [ANSWER.selectedBy]: answer?.selectedBy };
  if (model) attributes[ANSWER.model] = model;
  if (provider) attributes[ANSWER.provider] = provider;
  instruments.answer.record(stats.firstAnswerTextMs / 1000, attributes);
  if (stats.firstUsefulMs !== null) instruments.useful.record(stats.firstUsefulMs / 1000, attributes);
  if (stats.stallMs !== null) instruments.stall.record(stats.stallMs / 1000, attributes);
  if (stats.outputTokensPerSecond !== null) instruments.speed.record(stats.outputTokensPerSecond, attributes);
}
