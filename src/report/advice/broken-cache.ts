import { GEN_AI_USAGE, PREFIX, TOKEN_PART } from '../../attributes.ts';
import { count } from '../show/format.ts';
import { changedPartOf, firstChunkMsOf, type PrefixPart } from '../summarise/cache.ts';
import { figure, type Row } from '../summarise/figures.ts';
import type { Step } from '../summarise/steps.ts';
import type { AdviceKind, Background } from './kind.ts';

/** The large providers cache no shorter prefix. */
const MIN_CACHEABLE_TOKENS = 1024;

const WORDS = {
  system: [
    'its system prompt keeps changing',
    'Move what varies, such as a time or an id, from the system prompt to the last message.',
  ],
  tools: ['its tools keep changing', 'Send the same tools, in the same order, with every call.'],
  unread: [
    'its prefix is unchanged',
    'Check that caching is still asked for, and that calls go to one region and account.',
  ],
} as const;

interface Miss {
  step: Step;
  cause: PrefixPart | 'unread';
  tokens: number;
  /** How much later its first chunk came than those of like calls that were cached. */
  lateMs: number | undefined;
}

/** The provider read again a long prefix that its cache could have held. */
export const brokenCache: AdviceKind<Miss['cause']> = {
  id: 'broken-cache',
  // The first call after a deploy misses in any application.
  isCommon: (found, requests) => found >= Math.max(requests / 4, Math.min(requests, 2)),
  find({ steps, gainOf, phases }, background) {
    // Two prompts that take turns on one model differ from each other, and may both be cached. Only a count tells.
    const isAlone = (step: Step) =>
      !steps.some((other) => other !== step && other.name === step.name && other.node === step.node);
    const hasEvidence = (step: Step, call: Row) =>
      figure(call, GEN_AI_USAGE.cacheRead) !== undefined || (changedPartOf(call) && isAlone(step));
    const misses = steps.flatMap(
      (step) => (step.call && hasEvidence(step, step.call) && missOf(step, step.call, background)) || [],
    );
    const [worst] = misses.sort((a, b) => b.tokens - a.tokens);
    if (!worst) return [];
    const cuts = new Map(misses.map(({ step, lateMs = 0 }) => [step, Math.min(lateMs, step.waitedMs)]));
    const isKnown = misses.every(({ lateMs }) => lateMs !== undefined);
    const savingMs = isKnown ? gainOf?.((step) => cuts.get(step) ?? 0) : undefined;
    const boundOf = ({ isAnswer, waitedMs }: Step) => (isAnswer ? (phases.provider ?? waitedMs) : waitedMs);
    const atMostMs = misses.reduce((sum, { step }) => sum + boundOf(step), 0);
    return [{ name: worst.step.name, cause: worst.cause, amount: worst.tokens, savingMs, atMostMs }];
  },
  words: ({ name, cause, amount }) => ({
    seen: `${name} missed the prompt cache for ~${count(amount)} tokens: ${WORDS[cause][0]}`,
    change: WORDS[cause][1],
  }),
};

function missOf(step: Step, call: Row, { cachedChunkMs }: Background): Miss | undefined {
  const read = (name: string) => figure(call, name) ?? 0;
  const changedIn = changedPartOf(call);
  const cached = figure(call, GEN_AI_USAGE.cacheRead);
  if (!changedIn && cached !== 0) return undefined;
  const opening = read(TOKEN_PART.tools) + read(TOKEN_PART.system);
  const input = figure(call, GEN_AI_USAGE.input);
  // What is retrieved or asked is new in every call, wherever it stands.
  const cacheable =
    input === undefined
      ? opening + read(TOKEN_PART.history)
      : input - read(TOKEN_PART.retrieved) - read(TOKEN_PART.context);
  const tokens = cacheable - Math.max(cached ?? 0, read(PREFIX.stableTokens));
  if (cacheable < MIN_CACHEABLE_TOKENS || tokens < cacheable / 2) return undefined;
  const [usualMs, chunkMs] = [cachedChunkMs(step.name, call), firstChunkMsOf(call)];
  // With no change to point at, only like calls that were cached show that this one could have been.
  if (!changedIn && (usualMs === undefined || opening < MIN_CACHEABLE_TOKENS)) return undefined;
  const lateMs = usualMs === undefined || chunkMs === undefined ? undefined : Math.max(chunkMs - usualMs, 0);
  return { step, cause: changedIn ?? 'unread', tokens, lateMs };
}
