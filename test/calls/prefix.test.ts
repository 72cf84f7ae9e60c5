import { expect, test } from 'vitest';
import { billingFor } from '../../src/derive/tokens/billing.ts';
import { MAX_CHARACTERS, MAX_SITES, PrefixWatch } from '../../src/observe/prefix-watch.ts';
import { line, lookup, QUESTION } from '../support/graphs.ts';
import { useProvider } from '../support/provider.ts';
import { group, ours, useTracing } from '../support/tracing.ts';

const tracing = useTracing();
const provider = useProvider();

const RULES = 'Answer from the catalogue, in plain words. '.repeat(100);
const system = (content) => ({ role: 'system', content });
const tools = (...names) => names.map((name) => lookup(async () => '', { name }));

async function callWith(name, messages, bound = []) {
  await provider
    .model(name, [{ text: 'Yes.' }])
    .bindTools(bound)
    .invoke(messages);
  return ours(tracing.spans.at(-1) ?? { attributes: {} });
}

test('a change in the system prompt is placed, and none of its text leaves', async () => {
  const ask = (text) => callWith('dated', [system(text), ...QUESTION.messages], tools('stock'));

  expect(group(await ask(`${RULES}It is Monday.`), 'prefix')).toEqual({});
  expect(group(await ask(`${RULES}It is Monday.`), 'prefix')).toEqual({});
  const late = await ask(`${RULES}It is Friday.`);
  const early = await ask(`It is Friday. ${RULES}`);

  expect([late, early]).toMatchObject(Array(2).fill({ 'prefix.changed_in': 'system' }));
  expect(late['prefix.stable_tokens'] / (late['tokens.tools'] + late['tokens.system'])).toBeCloseTo(1, 1);
  expect(early['prefix.stable_tokens']).toBe(early['tokens.tools']);
  expect(JSON.stringify(late)).not.toMatch(/Friday|catalogue/);
});

test('routes that take turns with constant prompts change nothing after their first calls', async () => {
  const changes = [];
  for (const opening of ['Sell.', 'Help.', 'Sell.', 'Help.', 'Sell.'])
    changes.push((await callWith('routed', [system(opening), ...QUESTION.messages], []))['prefix.changed_in']);

  expect(changes).toEqual([undefined, 'system', undefined, undefined, undefined]);
});

test('tools in another order are a change, which comes before any in the system prompt', async () => {
  await callWith('tooled', [system('A'), ...QUESTION.messages], tools('stock', 'price'));

  expect(
    group(await callWith('tooled', [system('B'), ...QUESTION.messages], tools('price', 'stock')), 'prefix'),
  ).toEqual({ changed_in: 'tools', stable_tokens: 0 });
});

test("the question, a later system message and another node's prompt are no change", async () => {
  const ask = (opening) => async () => {
    await callWith('shared', [
      system(opening),
      { role: 'user', content: `${Math.random()}` },
      system(`${Math.random()}`),
    ]);
    return {};
  };
  const graph = line({ pick: ask('Route it.'), respond: ask(RULES) });
  await graph.invoke(QUESTION);
  await graph.invoke(QUESTION);

  expect(tracing.named('chat shared').map((span) => group(ours(span), 'prefix'))).toEqual([{}, {}, {}, {}]);
});

test.each([
  ['sites', MAX_SITES, 'x'],
  ['characters', 2, 'x'.repeat(MAX_CHARACTERS / 2)],
])('past the limit on %s the oldest prefix is forgotten', (_name, others, text) => {
  const watch = new PrefixWatch();
  const compare = (site, text) =>
    watch.compare(
      site,
      { tools: { texts: [], framing: 0 }, system: { texts: [text], framing: 0 } },
      billingFor('m', undefined).tokenizer,
    );
  compare('first', 'a');
  expect(compare('first', 'b')).toMatchObject({ changedIn: 'system' });
  for (let site = 0; site < others; site++) compare(`${site}`, text);

  expect(compare('first', 'c')).toBeUndefined();
});
