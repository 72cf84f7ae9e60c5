import { once } from 'node:events';
import * as http from 'node:http';
import * as http2 from 'node:http2';
import * as https from 'node:https';
import { generate } from 'selfsigned';
import { onTestFinished } from 'vitest';

let certificate;

async function credentials() {
  certificate ??= generate([{ name: 'commonName', value: '127.0.0.1' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  const { private: key, cert } = await certificate;
  return { key, cert };
}

const SERVERS = {
  'HTTP/1.1': { create: (_, handler) => http.createServer(handler) },
  HTTPS: { create: https.createServer, isSecure: true },
  'HTTP/2': { create: http2.createServer, isHttp2: true },
  'HTTP/2 over TLS': { create: http2.createSecureServer, isSecure: true, isHttp2: true },
};
export const PROTOCOLS = Object.keys(SERVERS);

/** A server on loopback for this test. Without a handler, the test adds listeners to `server`. */
export async function serve(handler?, protocol = 'HTTP/1.1') {
  const { create, isSecure, isHttp2 } = SERVERS[protocol];
  const tls = isSecure ? await credentials() : undefined;
  return { ...(await listen(create(tls ?? {}, handler))), ca: tls?.cert, isHttp2 };
}

export async function listen(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { server, sockets, port: server.address().port };
}
