import { setInterval } from 'node:timers';
import type {
  Attributes,
  BatchObservableCallback,
  Meter,
  MeterProvider,
  MetricOptions,
  Observable,
  ObservableCallback,
} from '@opentelemetry/api';
import { positiveNumberFrom } from '../sdk/environment.ts';
import type { Instrument, Point } from './messages.ts';
import type { Outbox } from './outbox.ts';

/** The export thread adds each to its totals at once, so only a flood of measurements can reach this. */
const MAX_IN_TRANSIT = 100_000;
const SDK_EXPORT_INTERVAL_MS = 60_000;

type Recorder = Record<'add' | 'record', (value: number, attributes?: Attributes) => void>;

interface ForwardedObservable extends Observable {
  instrument: string;
  callbacks: Set<ObservableCallback>;
}

/**
 * Hands each measurement to the SDK in the export thread. An SDK in this thread could not send its totals at an exit,
 * because it collects them asynchronously.
 */
export class MeterForwarder implements MeterProvider {
  private readonly outbox: Outbox;
  private readonly observables = new Map<string, ForwardedObservable>();
  private readonly batchCallbacks = new Set<BatchObservableCallback>();

  constructor(outbox: Outbox) {
    this.outbox = outbox;
    const intervalMs = positiveNumberFrom('OTEL_METRIC_EXPORT_INTERVAL') ?? SDK_EXPORT_INTERVAL_MS;
    setInterval(() => this.observe(), intervalMs).unref();
  }

  getMeter(...meter: Instrument['meter']): Meter {
    const creator =
      <Made>(create: Instrument['create'], make: (instrument: string) => Made) =>
      (name: string, options?: MetricOptions): Made =>
        make(JSON.stringify({ meter, create, name, options } satisfies Instrument));
    return {
      createCounter: creator('createCounter', this.recorder),
      createUpDownCounter: creator('createUpDownCounter', this.recorder),
      createGauge: creator('createGauge', this.recorder),
      createHistogram: creator('createHistogram', this.recorder),
      createObservableCounter: creator('createObservableCounter', this.observable),
      createObservableUpDownCounter: creator('createObservableUpDownCounter', this.observable),
      createObservableGauge: creator('createObservableGauge', this.observable),
      addBatchObservableCallback: (callback) => void this.batchCallbacks.add(callback),
      removeBatchObservableCallback: (callback) => void this.batchCallbacks.delete(callback),
    };
  }

  /** Asks the application's observable instruments for their values. We have none of our own. */
  observe(): void {
    const round = new Map<Observable, Point[]>([...this.observables.values()].map((observable) => [observable, []]));
    const observe = (observable: Observable, value: number, attributes?: Attributes): void =>
      void round.get(observable)?.push([value, attributes]);
    const send = (): void => {
      for (const [observable, points] of round) {
        const { instrument } = observable as ForwardedObservable;
        this.outbox.send({ type: 'observation', instrument, points }, MAX_IN_TRANSIT);
      }
    };

    const calls = [...this.batchCallbacks].map((callback) => async () => callback({ observe }));
    for (const observable of this.observables.values()) {
      const result = { observe: observe.bind(undefined, observable) };
      for (const callback of observable.callbacks) calls.push(async () => callback(result));
    }
    void Promise.allSettled(calls.map((call) => call())).then(send);
    // At an exit there is no later, so what the callbacks gave at once goes now.
    send();
  }

  private readonly recorder = (instrument: string): Recorder => {
    const record = (value: number, attributes?: Attributes): void =>
      this.outbox.send({ type: 'measurement', instrument, point: [value, attributes] }, MAX_IN_TRANSIT);
    return { add: record, record };
  };

  private readonly observable = (instrument: string): Observable => {
    const callbacks = new Set<ObservableCallback>();
    const observable = this.observables.get(instrument) ?? {
      instrument,
      callbacks,
      addCallback: (callback: ObservableCallback): void => void callbacks.add(callback),
      removeCallback: (callback: ObservableCallback): void => void callbacks.delete(callback),
    };
    this.observables.set(instrument, observable);
    return observable;
  };
}
