import { z } from 'zod';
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

/** Asks the model `name` for one choice by structured output. It makes `choices` in turn, each in `milliseconds`. */
export function choosing(model, name, milliseconds, ...choices) {
  const replies = choices.map((choice) => decides({ choice }, milliseconds));
  const chooser = model(name, ...replies).withStructuredOutput(z.object({ choice: z.string() }));
  return async (input) => (await chooser.invoke(input)).choice;
}
