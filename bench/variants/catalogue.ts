export interface VariantEntry {
  title: string;
  /** The module that exports `install`, from `bench/`. Named, not imported: a peer may not be installed yet. */
  module: string;
  setting: string;
  /** Only a peer has one. */
  package?: string;
  makesNoSpans?: true;
}

const entries = {
  langchain: { title: 'LangChain alone', module: 'variants/langchain', setting: 'no tracing', makesNoSpans: true },
  ours: { title: 'first-text', module: 'variants/ours', setting: 'default settings' },
  unsampled: {
    title: 'first-text, unsampled',
    module: 'variants/unsampled',
    setting: 'no metrics reader, no wrapper',
    makesNoSpans: true,
  },
  'spans-alone': {
    title: 'Our spans alone',
    module: 'variants/spans-alone',
    setting: 'copies of the same spans through the SDK, with nothing observed: a floor for first-text',
  },
  handler: { title: 'FirstTextHandler', module: 'variants/handler', setting: 'passed to each call, nothing patched' },
  metrics: { title: 'first-text, metrics', module: 'variants/metrics', setting: 'with a metrics reader' },
  openinference: {
    title: 'OpenInference',
    module: 'peers/openinference',
    package: '@arizeai/openinference-instrumentation-langchain',
    setting: 'inputs, outputs and tools hidden',
  },
  traceloop: {
    title: 'Traceloop',
    module: 'peers/traceloop',
    package: '@traceloop/instrumentation-langchain',
    setting: 'content off',
  },
  langfuse: {
    title: 'Langfuse',
    module: 'peers/langfuse',
    package: '@langfuse/langchain',
    setting: 'one shared handler, content masked, media upload off',
  },
  sentry: {
    title: 'Sentry',
    module: 'peers/sentry',
    package: '@sentry/node',
    setting: 'its LangChain integration alone (model spans only), content off',
  },
  'sentry-handler': {
    title: 'Sentry, handler',
    module: 'peers/sentry-handler',
    package: '@sentry/node',
    setting: 'one shared handler, content off',
  },
} satisfies Record<string, VariantEntry>;

export type VariantName = keyof typeof entries;
export const VARIANTS: Record<VariantName, VariantEntry> = entries;

export const isPeer = (name: VariantName): boolean => VARIANTS[name].package !== undefined;
