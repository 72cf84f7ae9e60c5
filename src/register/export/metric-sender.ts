import type { Counter, Histogram, Observable } from '@opentelemetry/api';
import type { MeterProvider } from '@opentelemetry/sdk-metrics';
import { loadApi } from '../load.ts';
import { positiveNumberFrom } from '../sdk/environment.ts';
import type { Instrument, Point } from './messages.ts';

const QUIET_MS = 400;

/**
 * Feeds the SDK's instruments, which it exports at its usual interval. They are also exported once the application goes
 * quiet: only with nothing unsent can we stop listening for signals, and lose nothing to one.
 */
export class MetricSender {
  private readonly onSettled: (count: number) => void;
  private readonly quietMs: number = positiveNumberFrom('OTEL_METRIC_EXPORT_INTERVAL') ?? QUIET_MS;
  private readonly recorders = new Map<string, Counter | Histogram>();
  private readonly observed = new Map<string, Point[]>();
  /** Set while the totals hold something that is in no export. */
  private quietTimer: NodeJS.Timeout | undefined;
  private lastExport: Promise<void> = Promise.resolve();
  private isExportWaiting = false;

  constructor(onSettled: (count: number) => void) {
    this.onSettled = onSettled;
  }

  record(instrument: string, point: Point): void {
    const recorder = this.recorders.get(instrument) ?? (create(instrument) as Counter | Histogram);
    this.recorders.set(instrument, recorder);
    if ('add' in recorder) recorder.add(...point);
    else recorder.record(...point);
    this.noteChange();
  }

  observe(instrument: string, points: Point[]): void {
    if (!this.observed.has(instrument)) {
      (create(instrument) as Observable).addCallback((result) => {
        for (const point of this.observed.get(instrument) ?? []) result.observe(...point);
      });
    }
    this.observed.set(instrument, points);
    this.noteChange();
  }

  flush(): Promise<void> {
    if (!this.quietTimer) return this.lastExport;
    clearTimeout(this.quietTimer);
    this.quietTimer = undefined;
    // The SDK makes one export at a time. One that is still waiting its turn will carry these measurements too.
    if (this.isExportWaiting) this.onSettled(1);
    else this.lastExport = this.exportAfter(this.lastExport);
    return this.lastExport;
  }

  private async exportAfter(earlier: Promise<void>): Promise<void> {
    this.isExportWaiting = true;
    await earlier;
    this.isExportWaiting = false;
    // The SDK reports its own failures.
    await (loadApi().metrics.getMeterProvider() as Partial<MeterProvider>).forceFlush?.().catch(() => {});
    this.onSettled(1);
  }

  /** The first measurement since an export stays counted as unsent, and stands for the later ones. */
  private noteChange(): void {
    if (this.quietTimer) {
      this.quietTimer.refresh();
      this.onSettled(1);
    } else {
      this.quietTimer = setTimeout(() => void this.flush(), this.quietMs);
    }
  }
}

function create(instrument: string): unknown {
  const { meter, create: method, name, options }: Instrument = JSON.parse(instrument);
  const [meterName, version, meterOptions] = meter;
  // JSON turns what is undefined in a list into null.
  return loadApi()
    .metrics.getMeter(meterName, version ?? undefined, meterOptions ?? undefined)
    [method](name, options);
}
