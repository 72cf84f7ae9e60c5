import { Document } from '@langchain/core/documents';
import { expect, test } from 'vitest';
import { retrievedTexts } from '../../src/observe/langchain/prompt/retrieved-texts.ts';

const text = 'Returns are free within thirty days.';
const document = new Document({ pageContent: text, metadata: { source: 'https://example.com/returns' } });

test.each([
  ['a string', text],
  ['documents', [document]],
  ['documents with scores', [[document, 0.8]]],
  ['database rows', { rowCount: 1, rows: [{ id: 'a1', body: text, created: new Date(0), price: null }] }],
  ['a nested reply that echoes the query', { query: 'how long do I have to return it', hits: [{ _source: { text } }] }],
  ['a map', new Map([['a1', document]])],
])('reads %s', (_, result) => {
  expect(retrievedTexts(result)).toEqual([text]);
});

test.each([undefined, null, 3, [], new Uint8Array(100)])('finds nothing in %s', (result) => {
  expect(retrievedTexts(result)).toEqual([]);
});

test('vectors beside the texts do not use up the limit', () => {
  const rows = Array.from({ length: 100 }, () => ({ embedding: Array(1536).fill(0.1), text }));
  expect(retrievedTexts(rows)).toHaveLength(100);
});

test('is bounded on a cycle and on a huge result', () => {
  const row = { text, parent: {} };
  row.parent = row;
  expect(retrievedTexts(row)).toEqual([text]);
  expect(retrievedTexts(Array(100_000).fill(text))).toHaveLength(2000);
});
