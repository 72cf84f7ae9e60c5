import { type Context, context, isSpanContextValid, propagation, trace } from '@opentelemetry/api';
import { CLIENT, PAGE_SPAN, REQUEST_ID, REQUEST_ID_HEADER, SCOPE_NAME, VERSION } from '../attributes.ts';
import { hasVisibleText } from '../record/text/visible.ts';
import { watchAnswer } from './watch-answer.ts';

/** How long `end` waits for a render and a paint that are still to come. */
const SETTLE_MS = 1000;
/** A timing that nobody ends is ended after this long. */
const ABANDONED_MS = 600_000;

export interface TimingOptions {
  /** Where the answer will be shown. Without it there is no DOM or paint mark. */
  element?: Element | null;
  /** The event that began the wait. The clock starts at its `timeStamp`, which may be well before its handler ran. */
  event?: { timeStamp: number };
}

/** Times are milliseconds from the submit, on the page's clock; what was not seen is `null`. */
export interface PageStats {
  firstClientTextMs: number | null;
  firstDomWriteMs: number | null;
  firstPaintMs: number | null;
  /** The tab was hidden at some time before the paint, so the marks may include the user's absence. */
  hidden: boolean;
  requestId: string;
  traceId: string | null;
}

export interface Timing {
  /** For the request: `x-request-id`, and `traceparent` if the page has an OpenTelemetry SDK. */
  headers: Record<string, string>;
  /** Holds the page's span. Call `fetch` in it if `fetch` is instrumented. */
  context: Context;
  /** Call with every piece of answer text as it arrives. */
  received(text: string): void;
  /** Ends the span. Never rejects; a second call gives the same result. */
  end(): Promise<PageStats>;
}

/** A fault in the page's SDK, or a wrong argument, costs a measurement and never the chat. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Times one chat request in the page. Call it at submit, before the request. */
export function startTiming({ element, event }: TimingOptions = {}): Timing {
  const now = performance.now();
  // A synthetic event can carry a wall-clock time.
  const startTime = event?.timeStamp && event.timeStamp <= now ? event.timeStamp : now;
  // `randomUUID` is missing from pages served over plain HTTP.
  const requestId = crypto.getRandomValues(new Uint32Array(4)).reduce((id, word) => id + word.toString(36), '');
  const span = attempt(() =>
    trace.getTracer(SCOPE_NAME, VERSION).startSpan(PAGE_SPAN, { startTime, attributes: { [REQUEST_ID]: requestId } }),
  );
  const spanContext = span?.spanContext();
  const pageContext = span ? trace.setSpan(context.active(), span) : context.active();
  const headers = { [REQUEST_ID_HEADER]: requestId };
  attempt(() => propagation.inject(pageContext, headers));

  const marks: { received?: number; dom?: number; paint?: number } = {};
  let hidden = document.hidden;
  let endedAt: number | undefined;
  let settle: (stats: PageStats) => void;
  const stats = new Promise<PageStats>((resolve) => (settle = resolve));

  function mark(name: keyof typeof marks, at: number): void {
    marks[name] ??= at - startTime;
  }

  const watcher = attempt(() => element && watchAnswer(element, requestId, mark));
  const listening = new AbortController();
  const { signal } = listening;
  let deadline = setTimeout(finish, ABANDONED_MS);
  addEventListener('pagehide', finish, { signal, capture: true });
  document.addEventListener('visibilitychange', () => (hidden ||= marks.paint === undefined), { signal });

  function finish(): void {
    if (signal.aborted) return;
    listening.abort();
    clearTimeout(deadline);
    watcher?.stop();
    attempt(() => {
      span?.setAttributes({
        [CLIENT.received]: marks.received,
        [CLIENT.dom]: marks.dom,
        [CLIENT.paint]: marks.paint,
        [CLIENT.hidden]: hidden,
      });
      span?.end(Math.max(endedAt ?? performance.now(), startTime + (marks.paint ?? marks.dom ?? 0)));
    });
    settle({
      firstClientTextMs: marks.received ?? null,
      firstDomWriteMs: marks.dom ?? null,
      firstPaintMs: marks.paint ?? null,
      hidden,
      requestId,
      traceId: spanContext && isSpanContextValid(spanContext) ? spanContext.traceId : null,
    });
  }

  return {
    headers,
    context: pageContext,
    received(text) {
      if (endedAt !== undefined || typeof text !== 'string' || !hasVisibleText(text)) return;
      mark('received', performance.now());
      watcher?.received(text);
    },
    end() {
      if (endedAt === undefined && !signal.aborted) {
        endedAt = performance.now();
        clearTimeout(deadline);
        deadline = setTimeout(finish, SETTLE_MS);
        if (watcher && marks.received !== undefined) watcher.done.then(finish);
        else finish();
      }
      return stats;
    },
  };
}
