import { ANSWER, GEN_AI, HTTP_ROUTE, MEASURED_AT, NODE } from '../../attributes.ts';
import { outcomeOf, type Span, textOf } from '../span.ts';
import { basisOf } from './basis.ts';

type Read = (span: Span) => string | undefined;

/** Reads the value of `--by` from a request, and from a model call for requests that lack it. */
export interface By {
  ofRequest: Read;
  ofCall: Read;
}

const attribute =
  (name: string): Read =>
  (span) =>
    textOf(span, name);

const SHORT_NAMES = new Map<string, By>([
  ['model', { ofRequest: attribute(ANSWER.model), ofCall: attribute(GEN_AI.requestModel) }],
  ['provider', { ofRequest: attribute(ANSWER.provider), ofCall: attribute(GEN_AI.provider) }],
  ['node', { ofRequest: attribute(ANSWER.node), ofCall: attribute(NODE) }],
  ['name', { ofRequest: (span) => span.name, ofCall: () => undefined }],
  ['route', { ofRequest: attribute(HTTP_ROUTE), ofCall: () => undefined }],
  [MEASURED_AT, { ofRequest: (span) => basisOf(span).at, ofCall: () => undefined }],
  ['status', { ofRequest: outcomeOf, ofCall: () => undefined }],
]);

export function byOf(name: string): By {
  return (
    SHORT_NAMES.get(name) ?? {
      ofRequest: (span) => textOf(span, name) ?? span.resource.get(name)?.toString(),
      ofCall: attribute(name),
    }
  );
}
