import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutWait, roundPhases } from '../../src/derive/wait-phases.ts';
import { wholeTime } from '../../src/derive/whole-time.ts';

const NO_TOTALS = {
  io: 0,
  app: 0,
  appThatWasIo: 0,
  consumer: 0,
  scheduling: 0,
  framework: 0,
  held: 0,
  heldWhenStarved: 0,
  heldByApp: 0,
};
const at = (time, totals = {}) => Object.freeze({ ...NO_TOTALS, at: time, ...totals });
const sum = (phases) => Object.values(phases).reduce((total, milliseconds) => total + milliseconds, 0);
const SEED = { seed: 20270104, numRuns: 2000 };

/** A finished run, as plain data. */
function run(kind, from, to, children = [], { facts, ...fields } = {}) {
  const made = {
    kind,
    name: kind,
    facts: { kind, ...facts },
    details: {},
    said: {},
    start: at(from),
    end: to === undefined ? to : at(to),
    children,
    ...fields,
  };
  for (const child of children) child.parent = made;
  return made;
}
const phasesOf = (root, author, readyAt, mark, more = {}) =>
  cutWait({ root, author, readyAt: at(readyAt), mark: at(mark), seesFramework: true, ...more }).phases;

test("each stretch of the wait goes to the run that it waited on, and the answer's call is cut at its marks", () => {
  const answer = run('model', 100, 300, [], { firstChunk: at(130), said: { firstReasoning: at(140) } });
  const search = run('node', 10, 60, [run('io', 15, 55, [], { facts: { ioKind: 'retrieval' } })]);
  const root = run('graph', 0, 300, [
    search,
    run('node', 60, 95, [run('tool', 60, 95)]),
    run('node', 100, 300, [answer]),
  ]);

  expect(phasesOf(root, answer, 200, 225)).toEqual({
    framework: 15,
    app: 10,
    retrieval: 40,
    tool: 35,
    provider: 30,
    blank: 10,
    reasoning: 60,
    delivery: 25,
  });
});

test('of parallel runs only the one that ended last is billed, and what the other did before it began', () => {
  const answer = run('model', 80, 100);
  const root = run('graph', 0, 100, [run('tool', 0, 50), run('model', 20, 80), answer]);

  expect(phasesOf(root, answer, 100, 100)).toEqual({ tool: 20, other_models: 60, provider: 20 });
});

test('a failed call and the sleep after it are a retry', () => {
  const answer = run('model', 70, 100);
  const root = run('plumbing', 0, 100, [
    run('model', 0, 20, [], { outcome: { status: 'error' }, retriedAt: at(70) }),
    answer,
  ]);

  expect(phasesOf(root, answer, 100, 100)).toEqual({ retry: 70, provider: 30 });
});

test("where the framework's work cannot be seen, its time is unattributed", () => {
  const answer = run('model', 40, 100);

  expect(phasesOf(run('graph', 0, 100, [answer]), answer, 100, 100, { seesFramework: false })).toEqual({
    unattributed: 40,
    provider: 60,
  });
});

const fraction = fc.integer({ min: 0, max: 97 }).map((n) => n / 97);
const { tree } = fc.letrec((tie) => ({
  tree: fc.record({
    kind: fc.constantFrom('graph', 'node', 'code', 'plumbing', 'wrapper', 'model', 'model', 'tool', 'io'),
    ioKind: fc.constantFrom('retrieval', 'checkpoint', 'chat', 'other'),
    ending: fc.constantFrom('whole', 'whole', 'whole', 'failed', 'retried', 'outlives', 'open'),
    cuts: fc.tuple(fraction, fraction, fraction, fraction),
    children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('tree'), { maxLength: 4 })),
  }),
}));

test('before any rounding, the phases of any tree of runs add up to the wait', () => {
  const seen = new Set();
  const property = fc.property(
    fc.array(tree, { maxLength: 4 }),
    fc.nat(),
    fraction,
    fraction,
    fraction,
    (shapes, pick, ready, late, share) => {
      // The consumer holds a chunk for a steady share of the time.
      const when = (time) => at(time, { consumer: (time * share) / 2, held: (time * share) / 2, heldByApp: time / 5 });
      const runs = [];
      const build =
        (from, to) =>
        ({ kind, ioKind, ending, cuts, children }) => {
          const [start, chunk, reasoning, end] = cuts.map((cut) => from + cut * (to - from)).sort((a, b) => a - b);
          const made = run(kind, start, end, children.map(build(start, end)), {
            facts: { ioKind },
            start: when(start),
            end: ending === 'open' ? undefined : when(ending === 'outlives' ? end + 300 : end),
            firstChunk: when(chunk),
            said: { firstReasoning: when(reasoning) },
            outcome: { status: ending === 'failed' || ending === 'retried' ? 'error' : 'completed' },
            retriedAt: ending === 'retried' ? when(end + 20) : undefined,
          });
          runs.push(made);
          return made;
        };
      const root = run('wrapper', 0, 2000, shapes.map(build(0, 1000)));
      const author = runs[pick % (runs.length + 1)];
      const readyAt = (author?.start.at ?? 0) + ready * 300;
      const mark = readyAt + late * 100;
      const phases = cutWait({ root, author, readyAt: when(readyAt), mark: when(mark), seesFramework: true }).phases;

      expect(sum(phases)).toBeCloseTo(mark, 6);
      for (const phase in phases) seen.add(phase);
    },
  );
  fc.assert(property, SEED);

  expect(seen.size).toBe(12);
});

test('rounding moves no phase by more than a few microseconds, and they still add up', () => {
  const property = fc.property(
    fc.array(fc.integer({ min: 1, max: 1e9 }), { minLength: 1, maxLength: 12 }),
    (values) => {
      const exact = Object.fromEntries(values.map((value, index) => [`phase ${index}`, value / 1e6]));
      const total = Math.round(sum(exact) * 1000) / 1000;
      const rounded = roundPhases(exact, total);

      expect(rounded).not.toHaveProperty('unattributed');
      if (total > 0.01) expect(sum(rounded)).toBeCloseTo(total, 6);
      for (const phase in rounded) expect(Math.abs(rounded[phase] - exact[phase])).toBeLessThan(0.0061);
    },
  );
  fc.assert(property, SEED);
});

test('a real remainder is unattributed, and no phase takes it', () => {
  expect(roundPhases({ provider: 80, app: 5 }, 100)).toEqual({ provider: 80, app: 5, unattributed: 15 });
});

test('steps that overlap count once in the whole time, and a back-off is IO', () => {
  const failed = run('node', 0, 10, [], { end: at(10, { scheduling: 2 }), retriedAt: at(40, { scheduling: 32 }) });
  const time = wholeTime(
    [run('edge', 50, 60), run('edge', 55, 70), failed],
    at(0),
    at(100, { io: 40, app: 20, scheduling: 35, framework: 5 }),
    true,
  );

  expect(time).toEqual({
    io: 70,
    app: 20,
    consumer: 0,
    framework: 10,
    frameworkShare: 0.1,
    steps: { edge: 20, scheduling: 5 },
  });
});
