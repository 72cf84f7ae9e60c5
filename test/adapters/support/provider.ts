import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** Several turns of the event loop, so that the client reads one part before the next is sent, however busy the machine is. */
async function gap() {
  for (let turn = 0; turn < 6; turn++) await sleep(5);
}

/** A server on loopback. `handle` gets the response, the request's JSON and its path. */
export async function serve(handle, { isHttp2 = false } = {}) {
  const sockets = [];
  const server = (isHttp2 ? http2 : http).createServer(async (request, response) =>
    handle(response, await json(request), request.url),
  );
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port, url: `http://127.0.0.1:${port}`, close };
}

/** Plays a scenario in an adapter's wire format, and notes what it received and when it sent each part. */
export async function startProvider({ wire: wireOf, isHttp2 }, { message, refusal, failure }) {
  const log = { requests: 0, isStreamed: false, sentAt: {} };
  const server = await serve(
    async (response, body, path) => {
      log.isStreamed = body.stream === true || /stream/i.test(path);
      if (++log.requests === 1 && refusal) {
        await gap();
        response.writeHead(refusal.status, { 'content-type': 'application/json', ...refusal.headers });
        return response.end(JSON.stringify({ message: 'Busy', error: { message: 'Busy' } }));
      }
      const wire = wireOf(message);
      if (!log.isStreamed) {
        log.sentAt.text = Date.now();
        response.writeHead(failure ? 400 : 200, { 'content-type': 'application/json' });
        return response.end(JSON.stringify(failure ? { message: failure, error: { message: failure } } : wire.whole()));
      }
      response.writeHead(200, { 'content-type': wire.contentType });
      const parts = { reasoning: message.reasoning, text: message.text, tool: message.tools[0] };
      for (const [part, content] of Object.entries(parts)) {
        const frames = content && wire.send({ [part]: content });
        if (!frames?.length) continue;
        log.sentAt[part] = Date.now();
        response.write(frames);
        await gap();
      }
      log.sentAt.end = Date.now();
      response.end(failure ? wire.fail(failure) : wire.end());
    },
    { isHttp2 },
  );
  return Object.assign(log, server);
}
