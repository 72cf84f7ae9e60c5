import { isMainThread } from 'node:worker_threads';
import { watchBeforeExit } from './before-exit.ts';
import type { Outbox } from './export/outbox.ts';
import type { Forwarders } from './sdk/start-sdk.ts';
import { SignalWatch } from './signal-watch.ts';

/** With the time that Node needs to stop the export thread, the exit is delayed by less than a second. */
const EXIT_WAIT_MS = 900;

/**
 * Sends what is left when the process ends, however it ends. The wait blocks this thread while the export thread works,
 * so the application runs no further and Node sees no new work, which would make it emit `beforeExit` again.
 */
export function sendBeforeEnding(outbox: Outbox, { spans, meters }: Forwarders, endOpenRequests: () => void): void {
  function sendRest(): void {
    try {
      endOpenRequests();
      meters.observe();
    } catch {
      // An error here would change the exit code. What has finished is still sent.
    }
    outbox.flushBlocking(EXIT_WAIT_MS);
  }

  // Node emits this after `process.exit()`, an uncaught exception and an unhandled rejection too.
  process.on('exit', sendRest);
  watchBeforeExit();
  if (!isMainThread) return;

  const signals = new SignalWatch(() => spans.hasOpenRequest || outbox.hasUnsent, sendRest);
  spans.onOpenChange = () => signals.update();
  outbox.onUnsentChange = () => signals.update();
}
