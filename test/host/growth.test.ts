import { expect, test } from 'vitest';
import { runApp } from './run-app.ts';

const measure = async (what) => JSON.parse(await runApp('growth', 'on', what));
const below = (limit) => expect.toSatisfy((value) => value < limit, `below ${limit}`);

test('a long agent with a checkpointer does not keep its checkpoints', async () => {
  // The 300 checkpoints come to about 100 MB.
  expect(await measure('agent')).toEqual({ liveMb: below(20), requests: ['completed', 'completed'] });
}, 180_000);

test.each([
  ['whose node never settles', 'hung'],
  ['that break out of transform()', 'transform'],
])(
  'requests %s end, and are let go',
  async (_name, what) => {
    // Their prompts come to 20 MB.
    expect(await measure(what)).toEqual({ keptMb: below(8), openSpans: 0, abandoned: 200 });
  },
  180_000,
);

test('a round of retrieving and asking costs no more in a request that is 20 times as long', async () => {
  expect(await measure('retrieval')).toEqual({ ratio: below(4), calls: 2200 });
}, 180_000);
