import { subscribe } from 'node:diagnostics_channel';
import * as http from 'node:http';
import * as https from 'node:https';
import * as net from 'node:net';
import { reportFault } from '../../emit/diagnostics.ts';
import { fieldsOf, stringOf } from '../../fields.ts';
import { settings } from '../../options.ts';
import { shared } from '../../shared-state.ts';
import { hiddenField } from '../hidden-field.ts';
import type { Method, Patcher, Wrap } from '../patcher.ts';
import { arrivals } from '../start-run.ts';
import { Exchange } from './exchange.ts';

/** By the object that the request's body comes from, and by the one that the response is written to. */
const exchanges = shared('exchanges', hiddenField<Exchange>);

/** Middleware wraps a response's own methods, so what is patched on the prototype lies beneath all of it. */
export function patchHttpServers(patcher: Patcher): void {
  // Every server inherits from this one, HTTP/2's too, whose classes are not exported.
  patch(patcher, net.Server.prototype, 'emit', arriving(patcher));
  for (const { prototype } of [http.Server, https.Server]) {
    // An HTTP instrumentation that came before us has put an `emit` here, which passes that one by.
    if (Object.hasOwn(prototype, 'emit')) patch(patcher, prototype, 'emit', arriving(patcher));
  }
  patch(patcher, http.IncomingMessage.prototype, 'emit', readingBody);
  patch(patcher, http.ServerResponse.prototype, 'writeHead', sendingHeaders);
  patchResponse(patcher, http.ServerResponse.prototype, closing);
  shared('fastify', () => subscribe('tracing:fastify.request.handler:start', noteFastifyRoute) ?? true);
}

function noteFastifyRoute(message: unknown): void {
  const exchange = arrivals.getStore() as Exchange | undefined;
  if (exchange) exchange.route ??= stringOf(fieldsOf(fieldsOf(message)?.route)?.url);
}

function patchResponse(patcher: Patcher, prototype: object, emitting: Wrap): void {
  patch(patcher, prototype, 'emit', emitting);
  patch(patcher, prototype, 'write', writing(false));
  patch(patcher, prototype, 'end', writing(true));
}

/** An inherited method is looked up at each call, since others may patch it after us, as `node:domain` does `emit`. */
function patch(patcher: Patcher, prototype: object, name: string, wrap: Wrap): void {
  const parent = Object.getPrototypeOf(prototype);
  const inherited: Method = function (...args) {
    return parent[name].apply(this, args);
  };
  patcher.method(prototype, name, (original) => wrap(Object.hasOwn(prototype, name) ? original : inherited));
}

const arriving =
  (patcher: Patcher): Wrap =>
  (original) =>
    function (...args) {
      const exchange = settings.defaults?.http ? exchangeOf(args, patcher) : undefined;
      return exchange ? arrivals.run(exchange, () => original.apply(this, args)) : original.apply(this, args);
    };

/** The exchange that a server's event announces, if it is one that does. */
function exchangeOf([event, first, second]: unknown[], patcher: Patcher): Exchange | undefined {
  const isHttp1 = (event === 'request' || event === 'checkContinue') && second instanceof http.ServerResponse;
  const isHttp2 = event === 'stream' && typeof fieldsOf(first)?.respond === 'function';
  if (!isHttp1 && !isHttp2) return undefined;
  const incoming = first as object;
  const known = exchanges.get(incoming);
  if (known) return known;
  // An HTTP/2 stream is both the request and the response.
  if (isHttp2) patchResponse(patcher, Object.getPrototypeOf(incoming), (emit) => readingBody(closing(emit)));
  const exchange = isHttp1
    ? new Exchange(incoming, second)
    : new Exchange({ headers: second }, incoming as http.ServerResponse);
  exchanges.set(incoming, exchange);
  if (isHttp1) exchanges.set(second, exchange);
  return exchange;
}

/** A body's events come from the connection, which serves one request after another. */
const readingBody: Wrap = (original) =>
  function (...args) {
    const isBody = args[0] === 'data' || args[0] === 'end' || args[0] === 'readable';
    const exchange = isBody ? exchanges.get(this) : undefined;
    return exchange?.isOpen ? arrivals.run(exchange, () => original.apply(this, args)) : original.apply(this, args);
  };

/** A listener of ours could be the one too many that makes Node warn of a leak. */
const closing: Wrap = (original) =>
  function (...args) {
    if (args[0] === 'close') tell(this, (exchange) => exchange.closed());
    return original.apply(this, args);
  };

const sendingHeaders: Wrap = (original) =>
  function (...args) {
    const result = original.apply(this, args);
    tell(this, (exchange) => exchange.sentHeaders());
    return result;
  };

const writing =
  (isLast: boolean): Wrap =>
  (original) =>
    function (...args) {
      const result = original.apply(this, args);
      tell(this, (exchange) => exchange.wrote(args[0], args[1], isLast));
      return result;
    };

function tell(response: object, news: (exchange: Exchange) => void): void {
  const exchange = exchanges.get(response);
  try {
    if (exchange) news(exchange);
  } catch (error) {
    reportFault('reading a response', error);
  }
}
