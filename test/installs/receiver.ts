import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { readOtlp } from '../../src/report/read/otlp.ts';

/** A receiver for this test. */
export async function startReceiver(options?) {
  const receiver = await listenForSpans(options);
  onTestFinished(receiver.close);
  return receiver;
}

/** An OTLP/HTTP receiver. One that `hangs` takes each export and never replies. */
export async function listenForSpans({ hangs = false } = {}) {
  const bodies = {};
  const server = createServer(async (request, response) => {
    const body = await text(request);
    bodies[request.url] = [...(bodies[request.url] ?? []), body];
    if (!hangs) response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function close() {
    server.close();
    server.closeAllConnections();
  }

  return {
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` },
    /** What was sent, by path. */
    bodies,
    spans() {
      const spans = [];
      for (const body of bodies['/v1/traces'] ?? []) readOtlp(JSON.parse(body), (span) => spans.push(span));
      return spans;
    },
    close,
  };
}
