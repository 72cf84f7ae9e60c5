import { subscribe } from 'node:diagnostics_channel';
import type { ClientRequest, IncomingMessage } from 'node:http';
import type { ClientHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { guarded } from '../../emit/diagnostics.ts';
import { shared } from '../../shared-state.ts';
import type { Patcher, Wrap } from '../patcher.ts';
import { HttpAttempt } from './http-attempt.ts';

interface FetchRequest {
  method: string;
  origin: string | URL;
  path: string;
}

/** Names and values, in turn. */
type RawHeaders = (Buffer | string)[];

/** By the client's own request. Only a request's start is announced in the context of the call that made it. */
const attempts = new WeakMap<object, HttpAttempt | undefined>();

/** Sees the requests that calls make with `fetch`, `node:http` and `node:http2`. Outside a call, it does nothing. */
export function watchHttpClients(patcher: Patcher): void {
  shared('client channels', () => {
    watchFetch();
    watchHttp();
    on<{ stream: ClientHttp2Stream }>('http2.client.stream.created', ({ stream }) => watchHttp2Stream(stream));
    return true;
  });
  // That last channel came with Node 22.17 and 24.1. Bedrock's client speaks HTTP/2 on older versions too.
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  const hasChannel = major > 24 || (major === 24 && minor >= 1) || (major === 22 && minor >= 17);
  if (!hasChannel) patchHttp2(patcher);
}

/** Node rethrows a subscriber's error as an uncaught exception. */
function on<Message>(channel: string, listener: (message: Message) => void): void {
  subscribe(channel, (message) => guarded('watching an HTTP request', () => listener(message as Message)));
}

function watchFetch(): void {
  const openedAt = new WeakMap<Socket, number>();
  on<{ request: FetchRequest }>('undici:request:create', ({ request }) => {
    const attempt = HttpAttempt.begin(request.method, () => new URL(request.origin).origin + request.path);
    if (attempt) attempts.set(request, attempt);
  });
  on<{ socket: Socket }>('undici:client:connected', ({ socket }) => openedAt.set(socket, performance.now()));
  on<{ request: FetchRequest; socket: Socket }>('undici:client:sendHeaders', ({ request, socket }) =>
    attempts.get(request)?.connected(openedAt.get(socket) ?? 0),
  );
  on<{ request: FetchRequest; response: { statusCode: number; headers: RawHeaders } }>(
    'undici:request:headers',
    ({ request, response }) =>
      attempts.get(request)?.answered(response.statusCode, (name) => headerIn(response.headers, name)),
  );
  on<{ request: FetchRequest; error: unknown }>('undici:request:error', ({ request, error }) =>
    attempts.get(request)?.failed(error),
  );
}

function headerIn(headers: RawHeaders | Record<string, unknown>, name: string): unknown {
  if (!Array.isArray(headers)) return headers[name];
  const index = headers.findIndex((item, at) => at % 2 === 0 && String(item).toLowerCase() === name);
  return index < 0 ? undefined : String(headers[index + 1]);
}

function watchHttp(): void {
  const begin = ({ request }: { request: ClientRequest }): void => {
    if (attempts.has(request)) return;
    const attempt = HttpAttempt.begin(
      request.method,
      () => `${request.protocol}//${request.getHeader('host')}${request.path}`,
    );
    attempts.set(request, attempt);
    if (!attempt) return;
    const watchSocket = (socket: Socket): void => {
      const opened = (socket as TLSSocket).encrypted ? 'secureConnect' : 'connect';
      if (socket.connecting) socket.once(opened, () => attempt.connected(performance.now()));
    };
    if (request.socket) watchSocket(request.socket);
    else request.once('socket', watchSocket);
  };
  // Node 20 has only the second, which comes once the request is written.
  on('http.client.request.created', begin);
  on('http.client.request.start', begin);
  on<{ request: ClientRequest; response: IncomingMessage }>('http.client.response.finish', ({ request, response }) =>
    attempts.get(request)?.answered(response.statusCode ?? 0, (name) => response.headers[name]),
  );
  on<{ request: ClientRequest; error: unknown }>('http.client.request.error', ({ request, error }) =>
    attempts.get(request)?.failed(error),
  );
}

function watchHttp2Stream(stream: ClientHttp2Stream): void {
  const { sentHeaders: sent, session } = stream;
  const attempt = HttpAttempt.begin(
    sent[':method'],
    () => `${sent[':scheme']}://${sent[':authority'] ?? sent.host}${sent[':path']}`,
  );
  if (!attempt) return;
  // A stream is ready when its session has connected.
  if (session?.connecting) stream.once('ready', () => attempt.connected(performance.now()));
  stream.once('response', (headers) => attempt.answered(headers[':status'] ?? 0, (name) => headers[name]));
  // A listener for `error` would hide one that the application left unhandled.
  stream.once('close', () => attempt.failed(stream.errored));
}

/** The class of a session is not exported, so it is patched when the first is made. */
function patchHttp2(patcher: Patcher): void {
  const http2 = process.getBuiltinModule('node:http2');
  const { custom } = process.getBuiltinModule('node:util').promisify;
  const promised = Object.getOwnPropertyDescriptor(http2.connect, custom);
  patcher.method(http2, 'connect', (connect) => (...args) => {
    const session = connect(...args);
    guarded('patching a class', () => patcher.inherited(session, 'request', requesting));
    return session;
  });
  // `promisify(http2.connect)` works only through this property.
  if (promised) Reflect.defineProperty(http2.connect, custom, promised);
}

const requesting: Wrap = (request) =>
  function (...args) {
    const stream = request.apply(this, args);
    guarded('watching an HTTP request', () => watchHttp2Stream(stream));
    return stream;
  };
