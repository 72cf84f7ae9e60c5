import { expect, test } from 'vitest';
import { runApp } from './run-app.ts';
import { expectSameSight } from './same-sight.ts';

test(
  'nodes, tools, lambdas, models, checkpoints, LangSmith and readers get the same, on or off',
  () => expectSameSight((state) => runApp('sees', state)),
  180_000,
);

test('a rejection that the application leaves unhandled stays so, and one that it catches is not raised', async () => {
  const [off, on] = (await Promise.all([runApp('unhandled', 'off'), runApp('unhandled', 'on')])).map((printed) =>
    JSON.parse(printed),
  );

  expect(Object.values(off)).toEqual(Array.from({ length: 30 }, (_, index) => 1 - (index % 2)));
  expect(on).toEqual(off);
}, 180_000);
