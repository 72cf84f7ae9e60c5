import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { billingFor } from '../../src/derive/tokens/billing.ts';
import { estimateTexts } from '../../src/derive/tokens/estimate-texts.ts';
import { seeded } from './made-up-text.ts';
import { TEXT_SAMPLES } from './text-samples.ts';

const estimate = (texts, model = 'gpt-4o') => estimateTexts(texts, billingFor(model, undefined).tokenizer);
const error = (estimated, actual) => Math.abs(estimated / actual - 1);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const readInFull = (pieces) => sum(pieces.map((piece) => estimate([piece])));

test.each(Object.entries(TEXT_SAMPLES))('%s is within 20%% of o200k', (_, samples) => {
  for (const text of samples) expect(error(estimate([text]), countTokens(text))).toBeLessThan(0.2);
});

describe('sampling', () => {
  const [english] = TEXT_SAMPLES.English;
  const [chinese] = TEXT_SAMPLES.Chinese;
  const all = Object.values(TEXT_SAMPLES).flat();

  test.each([1, 2, 3, 4, 5])('follows scripts mixed at random, in one text or in many (seed %i)', (seed) => {
    const random = seeded(seed);
    const pieces = Array.from({ length: 500 }, () => `${all[Math.floor(random() * all.length)].slice(0, 600)}\n`);
    expect(error(estimate([pieces.join('')]), readInFull(pieces))).toBeLessThan(0.08);
    expect(error(estimate(pieces), readInFull(pieces))).toBeLessThan(0.08);
  });

  test('sees a script that only the end of a text has', () => {
    const pieces = [...Array(600).fill(english), ...Array(400).fill(chinese)];
    expect(error(estimate([pieces.join('')]), readInFull(pieces))).toBeLessThan(0.08);
  });

  test.each([160, 320, 800])('is not misled by %i rows of equal length', (rows) => {
    const pieces = Array(rows).fill(english + chinese);
    expect(error(estimate([pieces.join('')]), readInFull(pieces))).toBeLessThan(0.08);
  });

  test('gives a finite count, the same each time, for any texts', () => {
    const text = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(400)).map(([piece, times]) => piece.repeat(times));
    const property = fc.property(fc.array(text), (texts) => {
      const tokens = estimate(texts);
      expect(tokens).toBeGreaterThanOrEqual(0);
      expect(tokens).toBeLessThanOrEqual(3 * texts.join('').length);
      expect(estimate(texts)).toBe(tokens);
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });
});

test('one endless word is not one token', () => {
  expect(estimate(['a'.repeat(8000)])).toBe(1000);
});

test('digits cost one each for a tokenizer that splits them', () => {
  expect(estimate(['123456789'], 'qwen-plus')).toBe(9);
  expect(Math.round(estimate(['123456789']))).toBe(countTokens('123456789'));
});
