import type { Billing } from '../../../derive/tokens/billing.ts';
import { addText, newTally, type Tally } from '../../../derive/tokens/tally.ts';
import { COMPACT, SPACED, tallyJson } from '../../../derive/tokens/tally-json.ts';
import { type Fields, isFields } from '../../../fields.ts';

export interface MessageTallies {
  system: Tally;
  history: Tally;
  context: Tally;
}

/** A tool result may hold a search result, which holds text. */
const MAX_NESTING = 4;

/** Reads LangChain messages, `{ role, content }` objects, `[role, content]` pairs, and a text model's strings. */
export function tallyMessages(messages: readonly unknown[], billing: Billing): MessageTallies {
  const tallies = { system: newTally(), history: newTally(), context: newTally() };
  const turnStart = messages.findLastIndex(startsTurn);
  let isChat = false;

  for (let index = 0; index < messages.length; index++) {
    const message = messages[index];
    const isPast = index < turnStart;
    const turn = isPast ? tallies.history : tallies.context;
    if (!isFields(message)) {
      addText(turn, message);
      continue;
    }
    isChat = true;
    const role = roleOf(message);
    const tally = isSystem(role) ? tallies.system : turn;
    tally.framing += billing.perMessage;
    if (role === 'tool' || role === 'function') tally.framing += billing.perToolResult;

    const calls = message.tool_calls;
    const hasCalls = Array.isArray(calls) && calls.length > 0;
    if (hasCalls) for (const call of calls) addToolCall(tally, call, billing);
    if (hasCalls && calls.length > 1) tally.framing += billing.parallelCallsWrapper ?? 0;

    const content = contentOf(message);
    if (typeof content === 'string') {
      addText(tally, content);
    } else {
      const billsThinking = billing.billedThinking === 'all' || (billing.billedThinking === 'turn' && !isPast);
      addContent({ tally, billing, hasCalls, billsThinking }, content, 0);
    }
  }
  if (isChat) tallies.context.framing += billing.perRequest;
  return tallies;
}

/** The system messages that open a prompt. One that comes later is no part of the prefix that every call shares. */
export function openingSystem(messages: readonly unknown[], billing: Billing): Tally {
  const end = messages.findIndex((message) => !isFields(message) || !isSystem(roleOf(message)));
  return tallyMessages(end < 0 ? messages : messages.slice(0, end), billing).system;
}

function isSystem(role: unknown): boolean {
  return role === 'system' || role === 'developer';
}

function roleOf(message: Fields): unknown {
  return Array.isArray(message) ? message[0] : (message.role ?? message.type);
}

function contentOf(message: Fields): unknown {
  return Array.isArray(message) ? message[1] : message.content;
}

function startsTurn(message: unknown): boolean {
  if (!isFields(message)) return typeof message === 'string';
  const role = roleOf(message);
  if (role !== 'human' && role !== 'user') return false;
  // Anthropic's format sends tool results in the user's role.
  const content = contentOf(message);
  return !(Array.isArray(content) && isFields(content[0]) && content[0].type === 'tool_result');
}

function addToolCall(tally: Tally, call: unknown, billing: Billing): void {
  if (!isFields(call)) return;
  const fields = isFields(call.function) ? call.function : call;
  addText(tally, fields.name, billing.perToolCall);
  const args = fields.args ?? fields.arguments ?? fields.input;
  if (typeof args === 'string') addText(tally, args);
  else tallyJson(tally, args, billing.toolStyle === 'json' ? SPACED : COMPACT);
}

interface Reading {
  tally: Tally;
  billing: Billing;
  /** LangChain repeats a message's `tool_calls` among its blocks. */
  hasCalls: boolean;
  billsThinking: boolean;
}

function addContent(reading: Reading, content: unknown, depth: number): void {
  if (depth > MAX_NESTING) return;
  if (!Array.isArray(content)) addBlock(reading, content, depth);
  else for (const block of content) addBlock(reading, block, depth);
}

/** Only fields known to hold text are read, so the data of an image, audio or file never is, whatever its shape. */
function addBlock(reading: Reading, block: unknown, depth: number): void {
  const { tally, billing } = reading;
  if (!isFields(block)) {
    addText(tally, block);
    return;
  }
  switch (block.type) {
    case 'tool_use':
    case 'tool_call':
      if (!reading.hasCalls) addToolCall(tally, block, billing);
      break;
    case 'server_tool_use':
    case 'server_tool_call':
      addToolCall(tally, block, billing);
      break;
    case 'thinking':
    case 'reasoning':
      if (reading.billsThinking) addText(tally, block.thinking ?? block.reasoning);
      break;
    case 'tool_result':
      tally.framing += billing.perToolResult;
      addContent(reading, block.content, depth + 1);
      break;
    case 'search_result':
    case 'compaction':
      addContent(reading, block.content, depth + 1);
      break;
    case 'document':
      // Anthropic's way to pass retrieved text that the answer may cite. A PDF has another type of source.
      if (!isFields(block.source)) break;
      addContent(reading, block.source.type === 'text' ? block.source.data : block.source.content, depth + 1);
      break;
    default:
      addText(tally, block.text);
  }
}
