import { Readable } from 'node:stream';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { MARK, REQUEST } from '../../../src/attributes.ts';
import { runCommand } from '../../../src/report/command.ts';
import type { Report } from '../../../src/report/summarise/report.ts';
import type { Fault } from './faults.ts';
import type { Kit } from './kit.ts';

const REQUESTS = 5;

/** Runs the command on spans that are in memory. */
export async function commandOn(spans: ReadableSpan[], ...args: string[]): Promise<{ code: number; stdout: string }> {
  let stdout = '';
  const stdin = Readable.from([JsonTraceSerializer.serializeRequest(spans)]);
  const code = await runCommand(args, { stdin, stdout: { write: (text) => (stdout += text) }, stderr: { write() {} } });
  return { code, stdout };
}

/** What the report predicts for an application with the fault, and what the fix then gains. */
export async function trial(fault: Fault, kit: Kit, takeSpans: () => ReadableSpan[]) {
  const record = async (isFixed: boolean): Promise<ReadableSpan[]> => {
    // The first request loads code, and differs in its prompt from whatever ran before.
    await fault.request(kit, isFixed);
    takeSpans();
    for (let request = 0; request < REQUESTS; request++) await fault.request(kit, isFixed);
    const spans = takeSpans();
    for (const { attributes } of spans) attributes.state = isFixed ? 'fixed' : 'faulty';
    return spans;
  };
  const [faulty, fixed] = [await record(false), await record(true)];
  const seen = fault.needsHealthyCalls ? [...faulty, ...fixed] : faulty;
  const { groups }: Report = JSON.parse((await commandOn(seen, 'report', '--json', '--by', 'state')).stdout);
  const advice = groups.find(({ key }) => key === 'faulty')?.advice ?? [];
  return {
    advice,
    predictedMs: advice.find(({ id }) => id === fault.id)?.savingMs,
    gainedMs: meanWait(faulty) - meanWait(fixed),
  };
}

function meanWait(spans: readonly ReadableSpan[]): number {
  const requests = spans.filter(({ attributes }) => attributes[REQUEST]);
  return requests.reduce((sum, { attributes }) => sum + Number(attributes[MARK.answer.attribute]), 0) / requests.length;
}
