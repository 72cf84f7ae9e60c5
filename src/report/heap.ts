import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** What Node 20 allows the young generation. Node 24 lets it grow to 100 MB more, which makes no report quicker. */
const YOUNG_BYTES = 30e6;

/** For the command's own process only. Left alone, V8 lets a large report's heap grow to several times what is in use. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=40');
  // Reading keeps most of what it makes, and V8 would go on to take the garbage of summing up for long-lived too.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Its size cannot be set once the process has started, but its growth can be stopped.
  const collections = new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    if ((young?.space_size ?? 0) < YOUNG_BYTES) return;
    setFlagsFromString('--semi-space-growth-factor=1');
    collections.disconnect();
  });
  collections.observe({ type: 'gc' });
}
