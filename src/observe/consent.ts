import type { Defaults } from '../options.ts';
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
