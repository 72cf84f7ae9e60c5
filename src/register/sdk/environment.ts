type Variables = Record<string, string>;

/** Where we differ from the SDK's defaults, for the variables that the user has not set. */
export function sdkDefaults(): Variables {
  const defaults: Variables = {
    // The process detector exports the command line, which may hold a prompt.
    OTEL_NODE_RESOURCE_DETECTORS: 'env,host,os',
    OTEL_LOGS_EXPORTER: 'none',
  };
  return Object.fromEntries(Object.entries(defaults).filter(([name]) => textFrom(name) === undefined));
}

/** Variables are the one way of setting these that SDK 2 and SDK 3 share. The application does not see them. */
export function withVariables<Result>(variables: Variables, action: () => Result): Result {
  const before = Object.keys(variables).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, variables);
  try {
    return action();
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}

/** OpenTelemetry takes an empty variable as unset. */
export function textFrom(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function positiveNumberFrom(name: string): number | undefined {
  const value = Number(textFrom(name));
  return value > 0 ? value : undefined;
}

/** The exporters that the user chose for one kind of telemetry. */
export function exporterNames(kind: 'TRACES' | 'METRICS' | 'LOGS', fallback = 'otlp'): string[] {
  const names = (textFrom(`OTEL_${kind}_EXPORTER`) ?? fallback).split(',').map((name) => name.trim());
  return names.includes('none') ? [] : [...new Set(names)];
}

export function isSdkDisabled(): boolean {
  return textFrom('OTEL_SDK_DISABLED')?.toLowerCase() === 'true';
}
