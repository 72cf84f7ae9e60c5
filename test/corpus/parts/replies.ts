import { says } from '../../support/provider.ts';
import { after } from '../../support/virtual-time.ts';

export { says };

/** Structured output, whole after `milliseconds`. */
export const decides = (value, milliseconds) => says(JSON.stringify(value), milliseconds);

export const calls = (name, milliseconds, args: object = { query: 'Ridge jacket' }) => [
  after(milliseconds),
  { tool: { name, args: JSON.stringify(args) } },
];

export const fails = (milliseconds) => [after(milliseconds), { fail: 'The server is overloaded' }];
