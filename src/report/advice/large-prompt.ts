import { GEN_AI_USAGE, TOKEN_PART, type TokenPart } from '../../attributes.ts';
import { count } from '../show/format.ts';
import { PART_LABELS } from '../show/labels.ts';
import { figure } from '../summarise/figures.ts';
import { type AdviceKind, authorOf } from './kind.ts';

/** Below this many uncached tokens, reading the prompt is a small part of a provider's delay. */
const LARGE_TOKENS = 8000;

const CHANGES: Record<TokenPart, string> = {
  system: 'Shorten the system prompt, or have the provider cache it.',
  tools: 'Bind only the tools that this turn can use, or have the provider cache them.',
  history: 'Trim or summarise the history, or have the provider cache it.',
  retrieved: 'Retrieve fewer or shorter documents, or rerank them and keep the best.',
  context: "Shorten this turn's message and tool results.",
};
const PARTS = Object.keys(CHANGES) as TokenPart[];

/** The provider had much to read before it could answer. How much of its delay that was, the spans do not say. */
export const largePrompt: AdviceKind<TokenPart> = {
  id: 'large-prompt',
  find(waiting) {
    const { answerCall: call, phases } = waiting;
    if (!call) return [];
    const tokensIn = (part: TokenPart) => figure(call, TOKEN_PART[part]) ?? 0;
    const input = figure(call, GEN_AI_USAGE.input) ?? PARTS.reduce((sum, part) => sum + tokensIn(part), 0);
    const uncached = input - (figure(call, GEN_AI_USAGE.cacheRead) ?? 0);
    if (uncached < LARGE_TOKENS) return [];
    const cause = PARTS.reduce((a, b) => (tokensIn(b) > tokensIn(a) ? b : a));
    const atMostMs = phases.provider ?? phases.hidden_reasoning ?? 0;
    return tokensIn(cause) ? [{ name: authorOf(waiting), cause, amount: uncached, atMostMs }] : [];
  },
  words: ({ name, cause, amount }) => ({
    seen: `${name} was sent ~${count(amount)} uncached tokens; the largest part is ${PART_LABELS[cause]}`,
    change: CHANGES[cause],
  }),
};
