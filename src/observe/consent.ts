import { type Defaults, filled } from '../options.ts';
import type { LiveRequest } from './live-request.ts';
import type { Scope } from './scope.ts';

export type Consent = Pick<Defaults, 'captureContent' | 'redact'>;

/** A handler's settings, and the outermost run that it was given to. */
export interface HandlerConsent {
  consent: Consent;
  givenTo: Scope;
}

/** Whether a call's content may be exported. The nearest setting wins; of two that are as near, the stricter. */
export function consentFor(call: Scope, request: LiveRequest, handlers: readonly HandlerConsent[]): Consent {
  let captureContent: boolean | undefined;
  let redact: Consent['redact'];
  for (let scope: Scope | undefined = call; scope; scope = scope.parent) {
    if (!scope.consent && handlers.length === 0) continue;
    const here = [...handlers.filter(({ givenTo }) => givenTo === scope).map(({ consent }) => consent), scope.consent];
    const said = here.flatMap((consent) => consent?.captureContent ?? []);
    if (said.length > 0) captureContent ??= said.every((answer) => answer === true);
    redact ??= inTurn(here.flatMap((consent) => consent?.redact ?? []));
  }
  const { options } = request;
  // Only `true` is consent: the string 'false', read from a variable, is truthy.
  return { captureContent: (captureContent ?? options.captureContent) === true, redact: redact ?? options.redact };
}

/** Applies them all. What is no string is passed through, so that the call's content is dropped. */
function inTurn(redacts: NonNullable<Consent['redact']>[]): Consent['redact'] {
  if (redacts.length < 2) return redacts[0];
  return (text) => redacts.reduce((rest, redact) => (typeof rest === 'string' ? redact(rest) : rest), text);
}

/** The nearest settings of the wrappers from `scope` outwards, as far as `isOutside`. Undefined where they have none. */
export function consentAround(scope: Scope | undefined, isOutside?: (scope: Scope) => boolean): Consent | undefined {
  let found: Consent | undefined;
  for (let around = scope; around; around = around.parent) {
    if (!around.consent) continue;
    if (isOutside?.(around)) break;
    found = filled(found ?? {}, around.consent);
  }
  return found;
}

/** A request that starts inside another's wrapper keeps that wrapper's refusal and its `redact`, but not its consent. */
export function limitsAround(scope: Scope | undefined): Consent | undefined {
  const consent = consentAround(scope);
  return consent?.captureContent === true ? { redact: consent.redact } : consent;
}
