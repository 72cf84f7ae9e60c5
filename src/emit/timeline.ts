import {
  type Attributes,
  type Context,
  type HrTime,
  ProxyTracerProvider,
  type Span,
  type SpanKind,
  type Tracer,
  type TracerProvider,
  trace,
} from '@opentelemetry/api';
import { SCOPE_NAME, VERSION } from '../attributes.ts';
import { reportFault } from './diagnostics.ts';
import { output, providers } from './providers.ts';

/** With no delegate, its spans record nothing. */
const NO_PROVIDER = new ProxyTracerProvider();
let cached: { provider: TracerProvider; tracer: Tracer } | undefined;

function currentTracer(): Tracer {
  const provider = output.isMuted ? NO_PROVIDER : (providers.tracer ?? trace.getTracerProvider());
  if (cached?.provider !== provider) cached = { provider, tracer: provider.getTracer(SCOPE_NAME, VERSION) };
  return cached.tracer;
}

/** Puts one request's monotonic times on the wall clock through one anchor, so that no clock step bends a duration. */
export class Timeline {
  private readonly epochSeconds: number;
  private readonly offsetMs: number;

  constructor() {
    const wall = Date.now();
    this.epochSeconds = Math.floor(wall / 1000);
    this.offsetMs = (wall % 1000) - performance.now();
  }

  start(
    name: string,
    kind: SpanKind,
    attributes: Attributes | undefined,
    at: number,
    parent: Context,
  ): Span | undefined {
    try {
      return currentTracer().startSpan(name, { kind, attributes, startTime: this.time(at) }, parent);
    } catch (error) {
      reportFault('starting a span', error);
      return undefined;
    }
  }

  event(span: Span, name: string, at: number, attributes?: Attributes): void {
    span.addEvent(name, attributes, this.time(at));
  }

  end(span: Span, at: number): void {
    try {
      span.end(this.time(at));
    } catch (error) {
      reportFault('ending a span', error);
    }
  }

  private time(at: number): HrTime {
    const microseconds = Math.round((at + this.offsetMs) * 1000);
    const seconds = Math.floor(microseconds / 1e6);
    return [this.epochSeconds + seconds, (microseconds - seconds * 1e6) * 1000];
  }
}
