import { FirstTextHandler, traceStream } from 'first-text';
import { toChatEvents } from 'first-text/events';
import { drain } from '../support/provider.ts';

export const textsIn = (events) => events.filter(({ type }) => type === 'text').map(({ text }) => text);

export const SET_UPS = ['the instrumentation', 'the handler alone', 'no instrumentation'];

/** Reads streams as a page does, under one of `SET_UPS`. `start` is given the config that this set-up needs. */
export function pageUnder(tracing, setUp) {
  async function events(start, options = {}, eventOptions = {}) {
    if (setUp === 'the instrumentation') tracing.instrumentation.enable();
    else tracing.instrumentation.disable();
    const config = setUp === 'the handler alone' ? { callbacks: [new FirstTextHandler()] } : {};
    const stream = traceStream('chat', () => start(config), options);
    const all = await drain(toChatEvents(stream, eventOptions));
    // The diagnostics of an empty page and of an idle `answerFrom` have tests of their own.
    tracing.warnings.push(...tracing.takeWarnings().filter((warning) => !/nothing to send|matched no/.test(warning)));
    return all;
  }
  return { events, text: async (...args) => textsIn(await events(...args)).join('') };
}
