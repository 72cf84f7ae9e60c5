import { once } from 'node:events';
import * as http from 'node:http';
import * as http2 from 'node:http2';
import * as https from 'node:https';
import { brotliDecompressSync, constants, unzipSync } from 'node:zlib';

/** What a client can read of a response so far. */
function legible(bytes, encoding) {
  if (encoding === 'br') return brotliDecompressSync(bytes, { finishFlush: constants.BROTLI_OPERATION_FLUSH });
  return encoding === 'gzip' || encoding === 'deflate'
    ? unzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH })
    : bytes;
}

function send({ port, ca, isHttp2 }, { path, headers, agent = false, session }) {
  const options = { host: '127.0.0.1', port, ca, path, headers, agent, method: 'POST' };
  if (!isHttp2) return (ca ? https : http).request(options);
  const connection = session ?? http2.connect(`${ca ? 'https' : 'http'}://127.0.0.1:${port}`, { ca });
  connection.on('error', () => {});
  return connection.request({ ':method': 'POST', ':path': path, ...headers });
}

/**
 * Makes a request, and resolves when the connection is done with it. `timeOf(text)` is when the client could first read
 * that text. `write` sends the body, `onText` sees the body so far, and the client hangs up when `leave` settles.
 */
export async function ask(target, { path = '/chat', write = (request) => request.end(), onText, leave, ...rest } = {}) {
  const start = performance.now();
  const request = send(target, { path, ...rest });
  const reads = [];
  const reply = {
    bytes: Buffer.alloc(0),
    text: '',
    reads,
    timeOf: (text) => reads.find((read) => read.text.includes(text))?.at,
  };
  request.on('error', () => {});
  request.on('response', (response) => {
    reply.headers = target.isHttp2 ? response : response.headers;
    reply.status = response.statusCode ?? response[':status'];
    const body = target.isHttp2 ? request : response;
    body.on('error', () => {});
    body.on('data', (bytes) => {
      const at = performance.now() - start;
      reply.bytes = Buffer.concat([reply.bytes, bytes]);
      reply.text = legible(reply.bytes, reply.headers['content-encoding']).toString();
      reads.push({ at, text: reply.text });
      onText?.(reply.text);
    });
  });
  leave?.then(() => (target.isHttp2 ? request.close(http2.constants.NGHTTP2_CANCEL) : request.destroy()));
  const closed = new Promise((resolve) => request.on('close', resolve));
  await write(request);
  await closed;
  return reply;
}

export async function connectHttp2({ port }) {
  const session = http2.connect(`http://127.0.0.1:${port}`).on('error', () => {});
  await once(session, 'connect');
  return session;
}
