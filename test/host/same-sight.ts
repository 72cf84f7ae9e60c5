import { expect } from 'vitest';

/** `play(state)` runs apps/sees.ts with the instrumentation `on` or `off`, and gives what it printed. */
export async function expectSameSight(play) {
  const [off, on] = (await Promise.all([play('off'), play('on')])).map((printed) => JSON.parse(printed));

  expect(Object.keys(off.sees).length).toBeGreaterThan(300);
  expect(Object.keys(off.sees).filter((name) => off.sees[name].result.threw)).toEqual([]);
  expect(off.sees['node, invoke, LangSmith'].result.sentToLangSmith).toContain('llm OwnModel at depth 3');
  for (const name in off.sees) expect.soft(on.sees[name], name).toEqual(off.sees[name]);

  // A retriever calls no model, and a reader that leaves at once may be gone before the model starts.
  const mayBeNone = /^retriever|cancel(led)?(,|$)|aborted|second reader/;
  const miscounted = Object.entries(on.requests).filter(
    ([name, { length }]) => length > 1 || (length === 0 && !mayBeNone.test(name)),
  );
  expect.soft(miscounted).toEqual([]);
  expect(on.openSpans).toBe(0);
}
