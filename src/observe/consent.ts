import { type Defaults, filled } from '../options.ts';
import type { LiveRequest } from './live-request.ts';
import type { Scope } from './scope.ts';

export type Consent = Pick<Defaults, 'captureContent' | 'redact'>;

/** A handler's settings, and the outermost run that it was given to. */
export interface HandlerConsent {
  consent: Consent;
  givenTo: Scope;
}

/** Whether a call's content may be exported. The nearest setting wins; of two that are as near, the one that says no. */
export function consentFor(call: Scope, request: LiveRequest, handlers: readonly HandlerConsent[]): Consent {
  let captureContent: boolean | undefined;
  let redact: Consent['redact'];
  for (let scope: Scope | undefined = call; scope; scope = scope.parent) {
    if (!scope.consent && handlers.length === 0) continue;
    const here = [...handlers.filter(({ givenTo }) => givenTo === scope).map(({ consent }) => consent), scope.consent];
    const said = here.flatMap((consent) => consent?.captureContent ?? []);
    if (said.length > 0) captureContent ??= said.every(Boolean);
    redact ??= here.find((consent) => consent?.redact)?.redact;
  }
  const { options } = request;
  return { captureContent: captureContent ?? options.captureContent, redact: redact ?? options.redact };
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
  return consent?.captureContent ? { redact: consent.redact } : consent;
}
