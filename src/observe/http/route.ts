import { type Context, createContextKey, trace } from '@opentelemetry/api';
import { HTTP_ROUTE } from '../../attributes.ts';
import { type Fields, fieldsOf, stringOf } from '../../fields.ts';

/** Where OpenTelemetry's HTTP instrumentation and those of the frameworks keep the route. */
const RPC_METADATA = createContextKey('OpenTelemetry SDK Context Key RPC_METADATA');

/** Gives the route's template, never its URL. It is asked at the end, since a run may start before the route is matched. */
export function routeFinder(incoming: Fields, context: Context): () => string | undefined {
  const server = fieldsOf(context.getValue(RPC_METADATA));
  const spans = [server?.span, trace.getSpan(context)];
  const ofSpan = (span: unknown): string | undefined => {
    const attributes = fieldsOf(fieldsOf(span)?.attributes);
    return stringOf(attributes?.[HTTP_ROUTE] ?? attributes?.['next.route']);
  };
  return () => stringOf(server?.route) ?? spans.map(ofSpan).find(Boolean) ?? expressRoute(incoming);
}

function expressRoute({ route, baseUrl, app }: Fields): string | undefined {
  const path = stringOf(fieldsOf(route)?.path);
  if (path === undefined || typeof baseUrl !== 'string') return undefined;
  // Express gives a router's mount point only as it was in the URL, where it may hold a user's id.
  const application = app as Fields | undefined;
  const isLiteral = baseUrl === '' || isMountedAt(application?._router ?? application?.router, route, baseUrl);
  return isLiteral ? (baseUrl && path === '/' ? baseUrl : baseUrl + path) : undefined;
}

/** Whether the route is in this router, or in one that is mounted under it on paths with no parameters. */
function isMountedAt(router: unknown, route: unknown, url: string): boolean {
  const { stack } = (router ?? {}) as { stack?: Fields[] };
  return (stack ?? []).some((layer) => {
    if (layer.route) return layer.route === route && url === '';
    const length = (layer.handle as Fields | undefined)?.stack ? literalLength(layer, url) : undefined;
    return length !== undefined && isMountedAt(layer.handle, route, url.slice(length));
  });
}

/** How much of the URL the layer matches, if it does so with no pattern. Express 5 has matchers, and 4 an expression. */
function literalLength({ slash, matchers, regexp }: Fields, url: string): number | undefined {
  if (slash || fieldsOf(regexp)?.fast_slash) return 0;
  if (regexp instanceof RegExp) {
    const path = regexp.exec(url)?.[0];
    return path !== undefined && regexp.source.replaceAll('\\', '').startsWith(`^${path}/?`) ? path.length : undefined;
  }
  const [matcher] = Array.isArray(matchers) ? matchers : [];
  const match = matcher && matcher.name !== 'regexpMatcher' ? fieldsOf(matcher(url)) : undefined;
  return match && Object.keys(match.params as object).length === 0 ? stringOf(match.path)?.length : undefined;
}
