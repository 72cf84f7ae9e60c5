import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMessage } from '../../src/observe/langchain/decode/read-message.ts';
import { Transcript } from '../../src/record/text/transcript.ts';
import { hasVisibleText } from '../../src/record/text/visible.ts';

/** The clock tells which piece is being read. */
function transcribe(messages) {
  let index = 0;
  const heard = { text: '', reasoning: '' };
  const said = new Transcript({ now: () => index });
  said.listener = (part, text) => (heard[part] += text);
  for (; index < messages.length; index++) readMessage(messages[index], said);
  said.end();
  return { said, heard };
}
const asMessages = (pieces) => pieces.map((content) => ({ content }));

test.each(['', ' \t\r\n', '\u00a0\u3000', '\u200b\u200d\ufeff\u2060', '\u00ad\ufe0f\u3164\u2800', '\u0000'])(
  '%j is not visible',
  (text) => {
    expect(hasVisibleText(text)).toBe(false);
    expect(hasVisibleText(`${text}。`)).toBe(true);
  },
);

test('inline reasoning is taken out wherever the text is split', () => {
  const whole = '\n<think>a < b, </thin or not</think>\n\nUse <think> tags';
  const cuts = fc.uniqueArray(fc.nat(whole.length), { maxLength: 20 }).map((at) => [0, ...at.sort((a, b) => a - b)]);
  const property = fc.property(cuts, (at) => {
    const { said, heard } = transcribe(asMessages(at.map((from, index) => whole.slice(from, at[index + 1]))));

    expect(heard.reasoning).toBe('a < b, </thin or not');
    expect(heard.text.trimStart()).toBe('Use <think> tags');
    expect(said.firstText).toBe(at.findLastIndex((from) => from <= whole.indexOf('Use')));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['{"name": "", "tags": [], "note": null, "size": ', '4}', 'size'],
  ['```json\n{"a\\"b": " \\n", "item": {"name": "', 'R"}}', 'item'],
  ['[{"ok": ', 'false}]', ''],
])('the first value of %s is what follows', (before, value, key) => {
  const { said } = transcribe(asMessages([...before, value]));

  expect([said.firstValue, said.valueKey]).toEqual([before.length, key]);
});

test('tool arguments, citations, images and reasoning of any form are not text', () => {
  const { said } = transcribe([
    {
      content: [
        { type: 'thinking', thinking: 'Hmm' },
        { type: 'text', text: 'Hmm', thought: true },
      ],
      additional_kwargs: { reasoning_content: 'Hmm' },
    },
    { content: [{ type: 'input_json_delta', input: '{"id":7}' }], tool_call_chunks: [{ args: '{"id":7}' }] },
    {
      content: [
        { type: 'text', citations: [{ cited_text: 'Quoted' }] },
        { type: 'image', data: 'AAAA' },
        { type: 'compaction', content: 'Summary' },
      ],
    },
  ]);

  expect(said).toMatchObject({ firstReasoning: 0, firstToolCall: 1, firstVisible: undefined, firstText: undefined });
});
