import { expect, vi } from 'vitest';
import { says, useProvider } from '../../support/provider.ts';
import { group, ours, useTracing } from '../../support/tracing.ts';

export const QUESTION = 'Will the Ridge jacket keep me dry?';
export const FIRST_WORD = 'Certainly,';
export const ANSWER = `${FIRST_WORD} the Ridge jacket is waterproof and warm enough for a winter walk.`;

export const sse = (data) => `data: ${JSON.stringify(data)}\n\n`;

/** Streams a model's reply to a response as server-sent events. */
export async function streamTo(response, model) {
  response.setHeader('content-type', 'text/event-stream');
  for await (const { text } of await model.stream(QUESTION)) response.write(sse({ text }));
  response.end();
}

/** Tracing, a provider, and ways to judge what was reported. */
export function useChat(options?) {
  const tracing = useTracing(options);
  const provider = useProvider();

  /** A compressed response is read in the background, so its request may end a moment after the client's. */
  async function requests(count) {
    await vi.waitFor(() => expect([tracing.requests().length, tracing.open.size]).toEqual([count, 0]), {
      timeout: 10_000,
      interval: 5,
    });
    return tracing.requests().map((span) => {
      const attributes = Object.entries(ours(span));
      const rounded = attributes.map(([name, value]) => [name, name.endsWith('_ms') ? Math.round(value) : value]);
      const wait = Object.entries(group(ours(span), 'wait')).filter(([, milliseconds]) => milliseconds >= 0.5);
      return {
        ...Object.fromEntries(rounded),
        name: span.name,
        wait: Object.fromEntries(wait.map(([phase, milliseconds]) => [phase, Math.round(milliseconds)])),
      };
    });
  }
  const request = async () => (await requests(1))[0];

  return {
    tracing,
    provider,
    requests,
    request,
    /** The first word after `firstMs`, and the rest 200 ms later. */
    answering: (firstMs = 400) => provider.model('answer', says(ANSWER, firstMs, 200)),
    /** Expects the client to have read the answer at `atMs`, and the request to say the same. Resolves to the request. */
    async expectAtSocket(reply, atMs) {
      const reported = await request();
      expect(Math.round(reply.timeOf(FIRST_WORD))).toBe(atMs);
      expect(reported).toMatchObject({
        status: 'completed',
        measured_from: 'arrival',
        measured_at: 'socket',
        answer_ms: atMs,
        'answer.model': 'answer',
      });
      expect(reported['answer.selected_by']).not.toBe('guess');
      expect(Object.values(reported.wait).reduce((sum, phase) => sum + phase, 0)).toBe(atMs);
      return reported;
    },
  };
}
