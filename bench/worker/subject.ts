import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { context } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { isPeer, VARIANTS, type VariantName } from '../variants/catalogue.ts';
import { WORKLOADS, type WorkloadName } from '../workloads/catalogue.ts';
import { type Job, MODEL_NAME } from '../workloads/job.ts';
import { Consumer } from './consumer.ts';
import { cpuTime } from './cpu-time.ts';
import { type ExportedSpan, exported } from './exported.ts';
import { loadVariant } from './load-variant.ts';
import { inSetting, type Setting } from './settings.ts';

export interface SubjectSpec {
  variant: VariantName;
  workload: WorkloadName;
  size: number;
  setting: Setting;
}

export interface Request {
  consumer: Consumer;
  run(): Promise<void>;
}

/** One variant on one workload. A process holds one: patches and async-context tracking cannot be undone. */
export interface Subject {
  spansPerRequest: number;
  /** The process's CPU time before its first request. */
  startedAt: number;
  prepare(): Request;
  /** Waits until queued callbacks have run and every span is exported. */
  settle(): Promise<void>;
  /** Asserts that these requests, all that ran since the last check, delivered their text and made their spans. */
  check(requests: readonly Request[]): void;
}

export async function startSubject({ variant, workload, size, setting }: SubjectSpec): Promise<Subject> {
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  const { callbacks, afterRequest, flush } = (await loadVariant(variant)).install();
  const { awaitAllCallbacks } = await import('@langchain/core/callbacks/promises');
  const library = variant === 'langchain' || isPeer(variant) ? undefined : await import('../workloads/library.ts');
  const job = await WORKLOADS[workload].load(size, library);
  const isTraced = !VARIANTS[variant].makesNoSpans;

  const subject: Subject = {
    spansPerRequest: 0,
    startedAt: cpuTime(),
    prepare() {
      const consumer = new Consumer();
      const request = job.prepare(callbacks ? { callbacks: [...callbacks] } : {}, consumer);
      return {
        consumer,
        run: inSetting(setting, isTraced, afterRequest ? () => request().then(afterRequest) : request),
      };
    },
    async settle() {
      await awaitAllCallbacks();
      await nextTurn();
      await flush();
    },
    check(requests) {
      for (const { consumer } of requests) {
        assert.deepEqual({ texts: consumer.texts, characters: consumer.characters }, job.delivers);
      }
      assert.equal(exported.count, requests.length * subject.spansPerRequest, 'Requests differ in their spans');
      exported.count = 0;
    },
  };
  await runFirstRequest(subject, isTraced ? job : undefined);
  return subject;
}

/** Variants differ in how many spans they make. The first request's are inspected, and the rest must make as many. */
async function runFirstRequest(subject: Subject, traced: Job | undefined): Promise<void> {
  const request = subject.prepare();
  const spans: ExportedSpan[] = [];
  exported.kept = spans;
  await request.run();
  await subject.settle();
  exported.kept = undefined;
  if (traced) {
    const { modelCalls, otherSpans = 0 } = traced;
    const named = spans.filter(({ attributes }) => JSON.stringify(attributes).includes(MODEL_NAME)).length;
    assert(named >= modelCalls, `${named} spans name the model, for ${modelCalls} calls`);
    assert(spans.length >= modelCalls + otherSpans, `Only ${spans.length} spans were made`);
    subject.spansPerRequest = spans.length;
  }
  subject.check([request]);
}
