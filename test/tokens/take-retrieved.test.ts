import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { takeRetrieved } from '../../src/derive/tokens/take-retrieved.ts';
import { madeUpText, madeUpTexts } from './made-up-text.ts';
import { TEXT_SAMPLES } from './text-samples.ts';

function take(text, retrieved) {
  const part = { texts: [text], framing: 0 };
  const found = takeRetrieved([part], retrieved).texts.join('');
  return { found, left: part.texts.join('') };
}

const [first, second, third] = madeUpTexts(3, 1000);

describe('a document is found', () => {
  test.each([
    ['as it is', (text) => text],
    ['escaped as JSON', (text) => JSON.stringify(text).slice(1, -1)],
    ['escaped twice', (text) => JSON.stringify(JSON.stringify(text).slice(1, -1)).slice(1, -1)],
    ['on one line', (text) => text.replaceAll('\n', ' ')],
    ['indented', (text) => text.replaceAll('\n', '\r\n    ')],
    ['cut short', (text) => text.slice(0, 80)],
    ['without its opening', (text) => text.slice(300)],
    ['as a piece from its middle', (text) => text.slice(400, 500)],
  ])('%s', (_, write) => {
    for (const document of [first, ...TEXT_SAMPLES.Code.filter(({ length }) => length > 500)]) {
      const { found, left } = take(`<<${write(document).trim()}>>`, [second, document]);
      expect({ found, left }).toEqual({ found: write(document).trim(), left: '<<>>' });
    }
  });

  test('when its escapes are closer together than a fingerprint is long', () => {
    const document = TEXT_SAMPLES.JSON[1];
    expect(take(JSON.stringify({ document }), [document]).left).toBe('{"document":""}');
  });

  test('in any script', () => {
    const documents = Object.values(TEXT_SAMPLES).flat();
    expect(take(documents.join('|'), documents).left).toBe('|'.repeat(documents.length - 1));
  });

  test('when it is short and the prompt is long', () => {
    const documents = ['Oslo is in Norway.', '退货期限为三十天'];
    expect(take(`${madeUpText(9, 100_000)}${documents[0]}${first}${documents[1]}`, documents).found).toBe(
      documents.join(''),
    );
  });

  test('when it repeats itself', () => {
    const documents = ['lorem ipsum '.repeat(50).trim(), 'x'.repeat(3000)];
    expect(take(`Context: ${documents.join('|')}?`, documents).left).toBe('Context: |?');
  });

  test.each([
    ['short rows', (n) => `Steel kettle, model ${n}, in stock`],
    ['sentences', (n) => `This product is listed in our catalogue as item ${n}, and ships within a week of the order.`],
    [
      'a late difference',
      (n) => `This product is covered by our standard two-year warranty, as are all of range ${n}.`,
    ],
    ['numbered filler', (n) => `Document ${n}: ${'the quick brown fox jumps over the lazy dog. '.repeat(20)}End`],
    ['a shared header', (n) => `${first.slice(0, 200)}${madeUpText(n, 500)}`],
  ])('among others from one template: %s', (_, write) => {
    const documents = Array.from({ length: 200 }, (_, n) => write(1000 + n));
    const used = documents.filter((_, n) => n % 2).reverse();
    expect(take(used.join('|'), documents).left).toBe('|'.repeat(99));
  });

  test('in a prompt of 2 MB, as an excerpt too', () => {
    const documents = madeUpTexts(200, 10_000);
    const used = documents.slice(0, 150).map((text, n) => (n % 3 ? text : text.slice(5000, 8000).trim()));
    expect(take(used.join('|'), documents).left).toBe('|'.repeat(149));
  });
});

describe('nothing is counted for', () => {
  test('a document that was not used, though it shares words with the prompt', () => {
    expect(take(madeUpText(0, 200_000), madeUpTexts(20, 10_000)).found).toBe('');
  });

  test('a phrase that the question shares with a document', () => {
    expect(take(`What does "${first.slice(0, 40)}" mean?`, [first]).found).toBe('');
  });

  test('a row that differs from the one in the prompt', () => {
    expect(take('Steel kettle, model 17, in stock', ['Steel kettle, model 18, in stock']).found).toBe('');
  });

  test('empty and tiny texts', () => {
    expect(take('Yes, it is.     \n', ['', '        ', 'Yes']).found).toBe('');
  });
});

test('a document that was retrieved twice, or overlaps another, counts once', () => {
  expect(take(`<${first}>`, [first, first, first.slice(100, 700), third]).found).toBe(first);
});

test('a document that the prompt holds twice is billed twice, and counts twice', () => {
  expect(take(`${first}|${first}`, [first]).left).toBe('|');
});

test('every character ends up in exactly one part', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', 'b', 'n', 'ab'.repeat(20), ' ', '\n', '\\', '"'),
    maxLength: 60,
  });
  const property = fc.property(fc.array(text), fc.array(text), (documents, others) => {
    const prompt = documents.map((document, n) => (others[n] ?? '') + document.slice(n % 3)).join('');
    const { found, left } = take(prompt, documents);
    expect([...found, ...left].sort().join('')).toBe([...prompt].sort().join(''));
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test('whole documents are found whatever their number, size and order', () => {
  const entry = fc.record({ length: fc.integer({ min: 40, max: 3000 }), isUsed: fc.boolean() });
  const property = fc.property(fc.array(entry, { maxLength: 30 }), fc.nat(1000), (entries, seed) => {
    const documents = entries.map(({ length }, n) => madeUpText(seed * 100 + n, length));
    const used = documents.filter((_, n) => entries[n].isUsed).reverse();
    expect(take(used.map((text) => `[${text}]`).join(''), documents).left).toBe('[]'.repeat(used.length));
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});
