// Made-up traces with the instrumentation's names, for the command's tests and its benchmark.
import { randomUUID } from 'node:crypto';
import * as names from '../../src/attributes.ts';

const { ANSWER, CLIENT, GEN_AI, GEN_AI_USAGE, GROWTH, MARK, TIME, TOKEN_PART, TOKENS, USAGE, WAIT } = names;

export const EPOCH_MS = Date.parse('2027-01-02T10:00:00Z');

const newId = (digits) => randomUUID().replaceAll('-', '').slice(-digits);

/** Times are milliseconds; `start` counts from `epochMs`. */
export function span({ attributes = {}, ...rest } = {}) {
  const defaults = { service: 'shop', name: 'span', start: 0, duration: 1000, epochMs: EPOCH_MS, resource: {} };
  return { traceId: newId(32), spanId: newId(16), ...defaults, ...rest, attributes };
}

export function request({ answer, status = 'completed', id = randomUUID(), attributes, ...rest } = {}) {
  const own = {
    [names.REQUEST]: true,
    [names.REQUEST_ID]: id,
    [names.STATUS]: status,
    [MARK.answer.attribute]: answer,
  };
  return span({ name: 'request chat', ...rest, attributes: { ...own, ...attributes } });
}

export function child(parent, fields = {}) {
  const { traceId, spanId, service, start, epochMs, resource } = parent;
  return span({ traceId, parentId: spanId, service, start, epochMs, resource, ...fields });
}

export function call(parent, { attributes, ...rest } = {}) {
  const own = {
    [GEN_AI.operation]: 'chat',
    [names.STATUS]: 'completed',
    [names.REQUEST_ID]: parent.attributes[names.REQUEST_ID],
  };
  return child(parent, { name: 'chat', ...rest, attributes: { ...own, ...attributes } });
}

export function page({ received, id = randomUUID(), attributes, ...rest } = {}) {
  const own = { [names.REQUEST_ID]: id, [CLIENT.received]: received };
  return span({ name: names.PAGE_SPAN, service: 'web', ...rest, attributes: { ...own, ...attributes } });
}

function pairs(attributes) {
  const wrap = (value) => {
    if (typeof value === 'string') return { stringValue: value };
    if (typeof value === 'boolean') return { boolValue: value };
    return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  };
  return Object.entries(attributes).flatMap(([key, value]) => (value === undefined ? [] : { key, value: wrap(value) }));
}

export function otlp(spans) {
  const resources = new Map();
  for (const { service, resource, traceId, spanId, parentId, name, epochMs, start, duration, ...rest } of spans) {
    const key = JSON.stringify({ 'service.name': service, ...resource });
    if (!resources.has(key)) resources.set(key, []);
    const startNs = BigInt(epochMs) * 1_000_000n + BigInt(Math.round(start * 1e6));
    resources.get(key).push({
      traceId,
      spanId,
      parentSpanId: parentId,
      name,
      kind: 1,
      startTimeUnixNano: String(startNs),
      endTimeUnixNano: String(startNs + BigInt(Math.round(duration * 1e6))),
      attributes: pairs(rest.attributes),
      droppedAttributesCount: rest.dropped,
      status: {},
    });
  }
  const resourceSpans = [...resources].map(([key, spans]) => ({
    resource: { attributes: pairs(JSON.parse(key)) },
    scopeSpans: [{ scope: { name: names.SCOPE_NAME }, spans }],
  }));
  return { resourceSpans };
}

/** One span to a line. */
export const jsonLines = (spans) => spans.map((one) => `${JSON.stringify(otlp([one]))}\n`).join('');

/** A seeded source of numbers in [0, 1). */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

const resource = {
  'deployment.environment.name': 'test',
  'service.version': '1.4.0',
  'process.runtime.name': 'nodejs',
};

/** The five spans of one turn of a chat: a search, a router call, the answer call, the wait, and the request. */
export function chatTurn(index, random, { epochMs = EPOCH_MS, everyMs = 20 } = {}) {
  const [conversation, turn] = [Math.floor(index / 4), index % 4];
  const model = conversation % 2 ? 'backup' : 'primary';
  const skewed = (median) => median * Math.exp(random() + random() + random() - 1.5);
  const wait = { retrieval: skewed(60), other_models: skewed(120), provider: skewed(conversation % 2 ? 380 : 240) };
  Object.assign(wait, { blank: skewed(30), app: skewed(1), framework: skewed(3) });
  const failed = random() < 0.03;
  const untilText = Object.values(wait).reduce((sum, ms) => sum + ms);
  const duration = untilText + (failed ? 0 : skewed(700));
  const parts = { system: 320, tools: 540, history: turn * 260, retrieved: Math.round(skewed(800)), context: 45 };
  const input = Object.values(parts).reduce((sum, tokens) => sum + tokens) + 37;
  const output = Math.round(skewed(150));
  const named = (table, values) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [table[key], value]));
  const answerId = newId(16);

  const answered = {
    ...named(WAIT, wait),
    ...named(ANSWER, { selectedBy: 'output', model, provider: 'openai', spanId: answerId }),
    ...named(GROWTH, { ratio: input / 120, tokens: input - 120, source: 'reported' }),
    ...named(USAGE, { input: input + 120, inputEstimated: 0, output: output + 4, ratioInput: input + 120 }),
    [USAGE.inputOutputRatio]: (input + 120) / (output + 4),
    [names.WAITED.outside]: wait.app + wait.framework,
    ...named(names.FLOW, { stallMs: (duration - untilText) / 9, outputTokensPerSecond: output / 0.7 }),
    [MARK.visible.attribute]: untilText,
    [MARK.useful.attribute]: untilText + (duration - untilText) / 4,
  };
  const root = request({
    id: randomUUID(),
    start: index * everyMs,
    status: failed ? 'error' : 'completed',
    answer: failed ? undefined : untilText,
    ...{ epochMs, duration, resource },
    attributes: {
      ...(failed ? { [names.ERROR_TYPE]: 'APIError' } : answered),
      ...named(TIME, { io: duration - 6, app: 1.5, consumer: 0.5, framework: 4, frameworkShare: 4 / duration }),
      [MARK.chunk.attribute]: untilText - wait.blank,
      [names.USEFUL_CHECKED]: true,
      [GEN_AI.conversationId]: `conversation-${conversation}`,
    },
  });
  const modelCall = (name, start, duration, parts, usage, waitedMs, fields) =>
    call(root, {
      ...{ name: `chat ${name}`, start: root.start + start, duration, ...fields },
      attributes: {
        ...named(GEN_AI, { requestModel: name, provider: 'openai' }),
        ...named(TOKEN_PART, parts),
        ...named(GEN_AI_USAGE, usage),
        ...named(TOKENS, { input: usage.input, inputSource: 'reported', unattributed: 37 }),
        [names.WAITED_MS]: failed ? undefined : waitedMs,
        [GEN_AI.responseModel]: 'gpt-4o-2024-08-06',
        [MARK.chunk.attribute]: duration / 3,
        [MARK.answer.attribute]: duration / 2,
      },
    });
  const routed = wait.retrieval + wait.other_models;
  const routerParts = { system: 38, tools: 0, history: 0, retrieved: 0, context: 45 };
  return [
    child(root, {
      name: 'catalog search',
      duration: wait.retrieval,
      attributes: { [names.IO_KIND]: 'retrieval', [names.WAITED_MS]: failed ? undefined : wait.retrieval },
    }),
    modelCall('router', wait.retrieval, wait.other_models, routerParts, { input: 120, output: 4 }, wait.other_models),
    modelCall(model, routed, duration - routed, parts, { input, output }, wait.provider + wait.blank, {
      spanId: answerId,
    }),
    child(root, { name: names.WAIT_SPAN, duration: untilText }),
    root,
  ];
}

export function chats(requests, options) {
  const random = seeded(7);
  return Array.from({ length: requests }, (_, index) => chatTurn(index, random, options)).flat();
}
