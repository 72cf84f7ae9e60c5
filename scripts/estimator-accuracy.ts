// Compares the estimate with the o200k tokenizer. Usage: tsx scripts/estimator-accuracy.ts [FILE...]
import { readFileSync } from 'node:fs';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { measurePrompt } from '../src/observe/langchain/prompt/measure-prompt.ts';
import { baselineTokens } from '../test/tokens/baseline.ts';
import { TEXT_SAMPLES } from '../test/tokens/text-samples.ts';

type Count = (text: string) => number;

const o200k: Count = (text) => countTokens(text, { allowedSpecial: 'all' });
const ours: Count = (text) => measurePrompt({ messages: [text] }).context;

function worstError(texts: readonly string[], count: Count): string {
  const errors = texts.map((text) => count(text) / o200k(text) - 1);
  const worst = errors.reduce((a, b) => (Math.abs(b) > Math.abs(a) ? b : a));
  return worst.toLocaleString('en', { style: 'percent', signDisplay: 'exceptZero' });
}

const files = process.argv.slice(2).map((path): [string, string[]] => [path, [readFileSync(path, 'utf8')]]);

console.log('| Text | Samples | Ours, worst | Baseline, worst |\n|---|--:|--:|--:|');
for (const [name, texts] of files.length > 0 ? files : Object.entries(TEXT_SAMPLES)) {
  console.log(`| ${name} | ${texts.length} | ${worstError(texts, ours)} | ${worstError(texts, baselineTokens)} |`);
}
