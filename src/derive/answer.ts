import type { SelectedBy } from '../attributes.ts';
import { earlier, type Instant, later } from '../record/clock.ts';
import { BARE, isForUser, isInTextField, MESSAGES, TOKENS } from '../record/passage.ts';
import { type Call, enclosing, firstAnswer, isCutShort, madeToolCall, nodeOf, type Run } from '../record/runs.ts';
import { DISTINCTIVE_LENGTH } from '../record/writings.ts';
import { type Claim, Claims } from './claims.ts';
import type { Evidence, Sent } from './evidence.ts';

export interface Answer {
  selectedBy: SelectedBy;
  /** When its first text left. Absent where that was not seen. */
  at: Instant | undefined;
  useful: Instant | undefined;
  call: Call | undefined;
  /** The run that made it, and when that had the text, where these are known. */
  author: Run | undefined;
  readyAt: Instant | undefined;
  length: number;
}

/** Shorter text before a model's is a note, however short the model's is: "Searching the catalogue…", then "Yes." */
const NOTE_LENGTH = 80;

/**
 * Chooses the answer among the texts that left. Those that are where answers go come first: in a graph's final state,
 * as messages, bare, or under a name such as `answer`. Of these it takes one that is at least half as long as the
 * longest, which rules out most sign-offs and verdicts. If more than one is, it has to guess.
 */
export function chooseAnswer(evidence: Evidence, hasSelector: boolean): Answer | undefined {
  const claims = new Claims(evidence);
  const likely = likelyClaims(evidence, claims);
  if (hasSelector) return bySelector(evidence, claims, likely);

  const { calls, graphs, isSocket } = evidence;
  const others = (): Claim[] => otherClaims(evidence, claims);
  const pool = likely.length > 0 ? likely : others();
  const isGraphs = graphs.length > 0 && !isSocket;
  const rivals = substantial(isGraphs ? pool : pool.filter((claim) => !isAppendix(claim, pool)));
  // A graph's last word is its final one. Text that the application itself sent was read in order.
  const byLength = isGraphs ? rivals.at(-1) : rivals[0];
  // In a response, a call's text under `answer` or `token` comes before one under `title`, `intent` or `suggestions`.
  const chosen = (isSocket && byLength && !isNamed(byLength) && substantial(pool.filter(isNamed))[0]) || byLength;
  if (!chosen || isApology(chosen, calls)) return undefined;

  const isOverruled = ({ length, at }: Claim): boolean => length > chosen.length * 2 && at.at < chosen.at.at;
  const isFinal = evidence.results.some(({ writing }) => writing === chosen.writing);
  const isGuess =
    rivals.length > 1 ||
    chosen !== byLength ||
    (isSocket && !isFinal && pool.some((claim) => claim.call && claim.at.at < chosen.at.at && isNamed(claim))) ||
    evidence.exits.some(({ mixesCalls }) => mixesCalls) ||
    ((isSocket || !chosen.call) && likely.length > 0 && others().some(isOverruled)) ||
    (!isSocket && graphs.some(({ outcome }) => outcome?.status !== 'completed')) ||
    // The application may show any of what a graph or several runs hand it. Only the socket says which.
    (!isSocket && (graphs.length > 0 || evidence.exits.length > 1) && chosen !== pool.at(-1)) ||
    (!isSocket && likely.length === 0 && (graphs.length > 0 || pool.length > 1));
  return answerOf(evidence, chosen, isGuess ? 'guess' : chosen.isRewrite ? 'last_call' : 'output');
}

function isNamed({ call, passages }: Claim): boolean {
  return call !== undefined && passages.some(isInTextField);
}

function substantial(pool: readonly Claim[]): Claim[] {
  // All that leaves at one moment is one result, whose last message is the reply.
  const last = pool.at(-1);
  const isHistory = (claim: Claim): boolean =>
    claim.at.at === last?.at.at && [claim, last].every((each) => isIn(each, MESSAGES)) && cameBefore(claim, last);
  const open = pool.filter((claim) => !isHistory(claim));
  const longest = Math.max(...open.map(({ length }) => length));
  return open.filter(({ length }) => length * 2 >= longest);
}

/** Structured output that follows a model's sentence adds to it: suggestions, citations, a rating. */
function isAppendix({ isStructured, writing, at }: Claim, pool: readonly Claim[]): boolean {
  const precedes = (other: Claim): boolean =>
    other.writing?.kind === 'reply' && !other.isStructured && other.length >= DISTINCTIVE_LENGTH && other.at.at < at.at;
  return (isStructured || writing?.kind === 'field') && pool.some(precedes);
}

function cameBefore(one: Claim, other: Claim): boolean {
  return (one.writing?.run.end?.at ?? Infinity) <= (other.writing?.run.start.at ?? Infinity) && one !== other;
}

/** In the order that they left. */
function likelyClaims(evidence: Evidence, claims: Claims): Claim[] {
  const { results, sent, graphs, isSocket } = evidence;
  const isInGraph = (run: Run | undefined): boolean => enclosing(run, (outer) => graphs.includes(outer)) !== undefined;
  const isLikely = ({ writing, passage: { field, said } }: Sent): boolean => {
    if (writing ? isWorking(writing.run, evidence) : said.calledTool) return false;
    // The graph stopped before this call's node could return it.
    if (writing?.kind === 'reply' && isInGraph(writing.run) && nodeOf(writing.run)?.outcome?.status !== 'completed')
      return true;
    // The fields of a graph's state count only as they are at the end.
    if (writing ? isInGraph(writing.run) : graphs.length > 0 && !isSocket) return field === BARE;
    return isSocket || isForUser(field);
  };
  const found = distinct([
    ...results.map(({ writing, field }) => (isForUser(field) ? claims.ofWriting(writing, field) : undefined)),
    ...sent.filter(isLikely).map((item) => claims.ofSent(item)),
  ]);
  if (found.every(({ call }) => call)) return found;
  const others = otherClaims(evidence, claims);
  return found.filter((claim) => claim.call || !isNote(claim, claim.writing ? found : [...found, ...others], evidence));
}

/** Any call's text that left, in whatever field. They are no answer where the request's last call gave none. */
function otherClaims(evidence: Evidence, claims: Claims): Claim[] {
  const { calls, results, sent, isSocket } = evidence;
  const last = calls.at(-1);
  const isPreamble = last && madeToolCall(last) && isWorking(last, evidence);
  if (last && !isSocket && (isPreamble || !firstAnswer(last.said, last.details.structured))) return [];
  // The graph has an answer that this stream does not carry. The tokens that it does carry are not a second one.
  const skipsTokens = results.some(({ field }) => isForUser(field));
  // A field that several calls wrote holds working parts, as of a map before its reduce.
  const parts = results.filter(({ writing, field }) =>
    results.some((other) => other.field === field && other.writing.run !== writing.run),
  );
  const isOther = ({ writing, passage }: Sent): boolean =>
    !(writing && (isWorking(writing.run, evidence) || (!isSocket && parts.some((part) => part.writing === writing)))) &&
    !(skipsTokens && passage.field === TOKENS);
  return distinct(sent.filter(isOther).map((item) => claims.ofSent(item))).filter(({ call }) => call);
}

/** The last call that `answerFrom` matched and that made no tool call. */
function bySelector(evidence: Evidence, claims: Claims, likely: readonly Claim[]): Answer | undefined {
  const isAnswering = (call: Call): boolean =>
    likely.some((claim) => claim.call === call && claim.isStructured) ||
    (!madeToolCall(call) && !(call.retriedAt && isCutShort(call.outcome)));
  const call = evidence.calls.findLast((call) => call.details.selected && isAnswering(call));
  const readyAt = call && (call.said.firstText ?? call.said.firstValue);
  if (!call || !readyAt) return undefined;
  const own = evidence.sent.filter(({ writing }) => writing?.run === call).map((item) => claims.ofSent(item));
  const chosen =
    likely.find((claim) => claim.call === call) ??
    distinct(own)[0] ??
    // The application has rewritten it past recognition.
    likely.find((claim) => !claim.call && claim.at.at >= readyAt.at);
  return chosen && answerOf(evidence, { ...chosen, call }, 'selector');
}

/** A sub-agent answers its caller. Text before a tool call is a preamble, unless a plain call ends with it. */
function isWorking(run: Run, { calls, graphs }: Evidence): boolean {
  const { said, details } = run;
  const isPreamble = said?.calledTool && !details.structured && (graphs.length > 0 || run !== calls.at(-1));
  const isSubAgent = (tool: Run): boolean => tool.kind === 'tool' && tool.id > (calls[0]?.id ?? Infinity);
  return isPreamble === true || enclosing(run, isSubAgent) !== undefined;
}

/** Text of no call that came before a call's is a progress note or working data. So is one before a call that gave nothing. */
function isNote(claim: Claim, all: readonly Claim[], { calls }: Evidence): boolean {
  const isSaid = isIn(claim, BARE) || isIn(claim, MESSAGES) || isIn(claim, TOKENS);
  const outweighs = ({ call, at, length }: Claim): boolean =>
    call !== undefined &&
    at.at >= claim.at.at &&
    (!isSaid || length * 2 > claim.length || (at.at > claim.at.at && claim.length < NOTE_LENGTH));
  const gaveNothing = ({ end, said, outcome }: Call): boolean =>
    (end?.at ?? Infinity) > claim.at.at && (!said.firstText || isCutShort(outcome));
  return all.some(outweighs) || (!claim.writing && calls.some(gaveNothing));
}

function isApology({ call, at }: Claim, calls: readonly Call[]): boolean {
  const failed = failedLastCall(calls);
  return !call && failed?.end !== undefined && failed.end.at <= at.at;
}

export function failedLastCall(calls: readonly Call[]): Call | undefined {
  const last = calls.at(-1);
  return last?.outcome?.status === 'error' ? last : undefined;
}

function isIn({ passages }: Claim, field: string): boolean {
  return passages.some((passage) => passage.field === field);
}

/** One claim for each call, and for each text of no call; in the order that they left. */
function distinct(claims: readonly (Claim | undefined)[]): Claim[] {
  const bySource = new Map<object, Claim>();
  for (const claim of claims) {
    const source = claim && (claim.call ?? claim.writing ?? claim);
    const known = source && bySource.get(source);
    if (source && (!known || claim.at.at < known.at.at)) bySource.set(source, claim);
  }
  return [...bySource.values()].sort((a, b) => a.at.at - b.at.at);
}

function answerOf({ leftAt, exits, isSocket }: Evidence, claim: Claim, selectedBy: SelectedBy): Answer {
  const { call, writing, passages, length } = claim;
  const readyAt = call && firstAnswer(call.said, call.details.structured || !call.said.firstText);
  // An application that invokes a run, and has a callback of its own for the tokens, has most likely shown those.
  const isForwarded =
    !isSocket && call?.details.hasTokenCallback && call.firstChunk && exits.every(({ chunks }) => chunks === 0);
  const author = call ?? writing?.run;
  const usefulTimes = passages.flatMap(({ firstUseful }) => firstUseful ?? []);
  return {
    selectedBy: isForwarded ? 'guess' : selectedBy,
    at: isForwarded ? readyAt : leftAt(claim.at),
    useful: usefulTimes.length > 0 ? leftAt(later(claim.at, usefulTimes.reduce(earlier))) : undefined,
    call,
    author,
    readyAt: call ? readyAt : author?.end,
    length,
  };
}
