import { MeterForwarder } from '../export/meter-forwarder.ts';
import type { Outbox } from '../export/outbox.ts';
import { SpanForwarder } from '../export/span-forwarder.ts';
import { loadApi, loadSdk } from '../load.ts';
import { exporterNames, sdkDefaults, withVariables } from './environment.ts';
import { giveWayToLaterSdk } from './give-way.ts';

export interface Forwarders {
  spans: SpanForwarder;
  meters: MeterForwarder;
}

/** Starts the SDK that makes spans in this thread. They and the measurements go to the export thread. */
export function startSdk(outbox: Outbox): Forwarders {
  const forwarders = { spans: new SpanForwarder(outbox), meters: new MeterForwarder(outbox) };
  const spanProcessors = exporterNames('TRACES').length > 0 ? [forwarders.spans] : [];

  giveWayToLaterSdk(() => {
    const sdk = withVariables({ ...sdkDefaults(), OTEL_METRICS_EXPORTER: 'none' }, () => {
      const started = new (loadSdk().NodeSDK)({ spanProcessors });
      started.start();
      return started;
    });
    if (exporterNames('METRICS').length > 0) loadApi().metrics.setGlobalMeterProvider(forwarders.meters);
    // Logs are the application's own, and off by default. The SDK sends them from this thread.
    if (exporterNames('LOGS', 'none').length > 0) process.once('beforeExit', () => sdk.shutdown().catch(() => {}));
  });
  return forwarders;
}
