import { createRequire } from 'node:module';
import { context, SpanKind } from '@opentelemetry/api';
import { getRPCMetadata } from '@opentelemetry/core';
import { describe, expect, test } from 'vitest';
import { sleep, useVirtualTime } from '../../support/virtual-time.ts';
import { streamTo } from './chat.ts';
import { ask } from './client.ts';
import { serve } from './serve.ts';

/** The instrumentation patches a module when it is next required. */
export function loadHttpModules() {
  for (const name of ['node:http', 'node:https']) createRequire(import.meta.url)(name);
}

/** For HttpInstrumentation. The scripted provider is a server in this process too. */
export const ONLY_THE_CHAT = {
  ignoreIncomingRequestHook: ({ url }) => url !== '/chat',
  disableOutgoingRequestInstrumentation: true,
};

/** Patches cannot be put on in another order within one process, so each order has a file that calls this. */
export function testBesideHttpInstrumentation({ answering, expectAtSocket, tracing }) {
  useVirtualTime();

  describe.each(['HTTP/1.1', 'HTTPS'])('%s', (protocol) => {
    test("the request is inside the server's span, and takes its route", async () => {
      const target = await serve(async (_, response) => {
        // As a framework's instrumentation does.
        getRPCMetadata(context.active()).route = '/:page';
        await streamTo(response, await sleep(600, answering()));
      }, protocol);

      expect((await expectAtSocket(await ask(target), 1000))['http.route']).toBe('/:page');
      expect(tracing.one('POST /:page').kind).toBe(SpanKind.SERVER);
      expect(tracing.tree()).toContain('POST /:page > request ChatOpenAI > chat answer');
    });

    test("so is one that starts in the body's listeners", async () => {
      const target = await serve(
        (incoming, response) => incoming.resume().on('end', () => streamTo(response, answering())),
        protocol,
      );
      const write = async (outgoing) => outgoing.end(await sleep(100, outgoing.write('{') && '}'));

      await expectAtSocket(await ask(target, { write }), 500);
      expect(tracing.tree()).toContain('POST > request ChatOpenAI > chat answer');
    });

    test("an exchange with no model call has only the server's span", async () => {
      await ask(await serve((_, response) => response.end('Fine'), protocol));
      await expect.poll(tracing.tree).toEqual(['POST']);
    });
  });
}
