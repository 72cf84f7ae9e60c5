import type { TokenPart } from '../../attributes.ts';
import type { Group } from '../summarise/group.ts';
import type { Report } from '../summarise/report.ts';
import type { ShownPhase } from '../summarise/wait.ts';
import type { Culprit } from '../summarise/waiting.ts';
import { clip } from './format.ts';

export const MARK_LABELS = {
  chunkMs: 'first chunk',
  visibleMs: 'first visible text',
  answerMs: 'first answer text',
  guessedAnswerMs: 'first answer text, guessed',
  usefulMs: 'first useful text',
  stallMs: 'longest stall',
  totalMs: 'total',
} as const;

export const PAGE_LABELS = {
  receivedMs: 'first text received',
  serverMs: '  in the server',
  outsideServerMs: '  outside the server',
  domMs: 'written to the DOM',
  paintMs: 'painted',
} as const;

export const PHASE_MEANINGS: Record<ShownPhase, string> = {
  retrieval: 'retrievers, embeddings, reranking',
  tool: 'tools',
  other_models: 'model calls before the answer',
  io: 'other IO and checkpoints',
  retry: 'failed attempts and back-off',
  provider: 'answer call, to its first chunk',
  reasoning: 'answer call, reasoning',
  hidden_reasoning: 'answer call, with reasoning billed but not streamed',
  blank: 'answer call, chunks with no text',
  delivery: "model's first text to hand-over",
  consumer: 'the reader holding a chunk',
  app: 'your own code',
  framework: 'LangChain and LangGraph',
  unattributed: 'framework, or work not seen',
};

export const PART_LABELS: Record<TokenPart, string> = {
  system: 'system',
  tools: 'tool schemas',
  history: 'history',
  retrieved: 'retrieved',
  context: 'this turn',
};

export const GUESS_HINT = 'Set answerFrom to say which call is the answer.';

export const UNOBSERVED_HINT = 'Callbacks do not show that: wrap the stream in traceStream.';

export function culpritLabel({ kind, name, node, isAnswer }: Culprit): string {
  if (kind === 'outside') return name;
  return `${kind} ${clip(name, 30)}${node === null ? '' : ` in ${clip(node, 24)}`}${isAnswer ? ' (the answer)' : ''}`;
}

export function groupLabel({ key, service }: Group, { by, groups }: Report): string {
  const isOneService = groups.every((group) => group.service === service);
  return by === null || isOneService ? clip(key) : `${clip(service)} / ${clip(key)}`;
}
