import { addText, type Tally } from '../../../derive/tokens/tally.ts';
import { COMPACT, MAX_DEPTH, tallyJson } from '../../../derive/tokens/tally-json.ts';
import { type Fields, isFields } from '../../../fields.ts';

/** `//` and the end of the line. */
export const COMMENT = 1.5;
/** References can expand a small schema without limit. */
const MAX_TYPES = 5_000;

interface Walk {
  tally: Tally;
  root: Fields;
  typesLeft: number;
  /** The references being expanded, so that a recursive type is written once. */
  open: unknown[];
}

/**
 * Adds what a tool's parameters cost as a TypeScript type, which is how OpenAI shows them to the model:
 *
 *     // The city's name
 *     city: string,
 *     unit?: "celsius" | "fahrenheit", // default: celsius
 *
 * Keywords such as `required` and `additionalProperties` leave no trace, so this is about half of their JSON.
 */
export function tallyDeclaration(tally: Tally, schema: unknown): void {
  if (isFields(schema)) addType({ tally, root: schema, typesLeft: MAX_TYPES, open: [] }, schema, 0);
}

function addType(walk: Walk, schema: unknown, depth: number): void {
  if (!isFields(schema) || depth > MAX_DEPTH || walk.typesLeft-- <= 0) return;
  const { tally } = walk;
  addText(tally, schema.description, COMMENT);
  if (depth > 0) addText(tally, schema.title, COMMENT);
  if (schema.default !== undefined) {
    tally.framing += 2;
    tallyJson(tally, schema.default, COMPACT);
  }

  const { properties, items, $ref } = schema;
  const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (isFields(properties)) {
    addProperties(walk, properties, depth);
  } else if (Array.isArray(schema.enum)) {
    tallyJson(tally, schema.enum, 3);
  } else if (Array.isArray(choices)) {
    tally.framing += Math.max(0, choices.length - 1);
    for (const choice of choices) addType(walk, choice, depth + 1);
  } else if (isFields(items)) {
    addType(walk, items, depth + 1);
  } else if (typeof $ref === 'string' && !walk.open.includes($ref)) {
    walk.open.push($ref);
    addType(walk, definition(walk.root, $ref), depth + 1);
    walk.open.pop();
  } else {
    tally.framing += 1;
  }
}

function addProperties(walk: Walk, properties: Fields, depth: number): void {
  let braces = 0;
  for (const name in properties) {
    braces = 3;
    // The colon and the comma.
    addText(walk.tally, name, 2);
    addType(walk, properties[name], depth + 1);
  }
  walk.tally.framing += braces;
}

function definition(root: Fields, reference: string): unknown {
  const definitions = root.$defs ?? root.definitions;
  return isFields(definitions) ? definitions[reference.slice(reference.lastIndexOf('/') + 1)] : undefined;
}
