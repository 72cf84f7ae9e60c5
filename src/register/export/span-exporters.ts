import type { SpanExporter } from '@opentelemetry/sdk-trace-base';
import { SCOPE_NAME } from '../../attributes.ts';
import { loadApi, loadFromSdk, loadSdk } from '../load.ts';
import { exporterNames, textFrom } from '../sdk/environment.ts';

type Exporters = Record<string, new () => SpanExporter>;

const OTLP_PACKAGES: Record<string, string> = { 'http/json': 'http', 'http/protobuf': 'proto', grpc: 'grpc' };

/** The SDK's exporters that the `OTEL_*` variables ask for. The SDK would keep its own choice inside its own queue. */
export function spanExporters(): SpanExporter[] {
  return exporterNames('TRACES').flatMap((name) => {
    const Exporter = exporterClass(name);
    if (!Exporter) loadApi().diag.warn(`${SCOPE_NAME}: OTEL_TRACES_EXPORTER names an unknown exporter, "${name}"`);
    return Exporter ? [new Exporter()] : [];
  });
}

function exporterClass(name: string): Exporters[string] | undefined {
  if (name === 'zipkin') return loadFromSdk<Exporters>('@opentelemetry/exporter-zipkin').ZipkinExporter;
  // SDK 2 exports its tracing classes itself, and SDK 3 leaves them in a package.
  if (name === 'console') return (loadSdk().tracing ?? loadFromSdk('@opentelemetry/sdk-trace')).ConsoleSpanExporter;
  if (name !== 'otlp') return undefined;
  // JSON, which `first-text report` can read, unless the user has configured the exporter in the SDK's terms.
  const protocol =
    textFrom('OTEL_EXPORTER_OTLP_TRACES_PROTOCOL') ??
    textFrom('OTEL_EXPORTER_OTLP_PROTOCOL') ??
    (textFrom('OTEL_TRACES_EXPORTER') ? 'http/protobuf' : 'http/json');
  return loadFromSdk<Exporters>(`@opentelemetry/exporter-trace-otlp-${OTLP_PACKAGES[protocol] ?? 'proto'}`)
    .OTLPTraceExporter;
}
