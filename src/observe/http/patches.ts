import { subscribe } from 'node:diagnostics_channel';
import * as http from 'node:http';
import * as https from 'node:https';
import * as net from 'node:net';
import { reportFault } from '../../emit/diagnostics.ts';
import { fieldsOf, stringOf } from '../../fields.ts';
import { settings } from '../../options.ts';
import { shared } from '../../shared-state.ts';
import type { Patcher, Wrap } from '../patcher.ts';
import { arrivals } from '../start-run.ts';
import { Exchange } from './exchange.ts';

/** By the object that the request's body comes from, and by the one that the response is written to. */
const exchanges = shared('exchanges', () => {
  subscribe('tracing:fastify.request.handler:start', (message) => {
    const exchange = arrivals.getStore() as Exchange | undefined;
    if (exchange) exchange.route = stringOf(fieldsOf(fieldsOf(message)?.route)?.url);
  });
  return new WeakMap<object, Exchange>();
});

/** Middleware wraps a response's own methods, so what is patched on the prototype lies beneath all of it. */
export function patchHttpServers(patcher: Patcher): void {
  const arriving: Wrap = (original) =>
    function (...args) {
      const exchange = exchangeOf(args, patcher);
      return exchange ? arrivals.run(exchange, () => original.apply(this, args)) : original.apply(this, args);
    };
  // An HTTP instrumentation may have given the first two an `emit` of their own. HTTP/2's classes are not exported.
  for (const { prototype } of [http.Server, https.Server, net.Server]) patcher.method(prototype, 'emit', arriving);
  patchMessages(patcher, http.IncomingMessage.prototype, http.ServerResponse.prototype);
}

function patchMessages(patcher: Patcher, incoming: object, outgoing: object): void {
  patcher.method(incoming, 'emit', readingBody);
  patcher.method(outgoing, 'write', writing(false));
  patcher.method(outgoing, 'end', writing(true));
}

/** The exchange that a server's event announces, if it is one that does. */
function exchangeOf([event, first, second]: unknown[], patcher: Patcher): Exchange | undefined {
  const isHttp1 = (event === 'request' || event === 'checkContinue') && second instanceof http.ServerResponse;
  const isHttp2 = event === 'stream' && typeof fieldsOf(first)?.respond === 'function';
  if ((!isHttp1 && !isHttp2) || !settings.defaults?.http) return undefined;
  const incoming = first as object;
  const known = exchanges.get(incoming);
  if (known) return known;
  if (isHttp2) patchMessages(patcher, Object.getPrototypeOf(incoming), Object.getPrototypeOf(incoming));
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

const writing =
  (isLast: boolean): Wrap =>
  (original) =>
    function (...args) {
      const result = original.apply(this, args);
      try {
        exchanges.get(this)?.wrote(args[0], args[1], isLast);
      } catch (error) {
        reportFault('reading a response', error);
      }
      return result;
    };
