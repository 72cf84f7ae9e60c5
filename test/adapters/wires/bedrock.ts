import { crc32 } from 'node:zlib';

function uint32(number) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return bytes;
}

const checked = (...parts) => Buffer.concat([...parts, uint32(crc32(Buffer.concat(parts)))]);
const STRING_HEADER = 7;

/** One message of AWS's binary event stream: two lengths and a checksum, headers, JSON, and a checksum of it all. */
function frame(name, payload, kind = 'event') {
  const fields = { ':message-type': kind, [`:${kind}-type`]: name, ':content-type': 'application/json' };
  const headers = Buffer.from(
    Object.entries(fields).flatMap(([key, value]) => [
      key.length,
      ...Buffer.from(key),
      STRING_HEADER,
      0,
      value.length,
      ...Buffer.from(value),
    ]),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return checked(checked(uint32(headers.length + body.length + 16), uint32(headers.length)), headers, body);
}

/** Bedrock Converse. `inputTokens` leaves out what was read from the cache or written to it. */
export function bedrockWire({ text, reasoning, tools, usage, isCutOff }) {
  const stopReason = isCutOff ? 'max_tokens' : tools.length > 0 ? 'tool_use' : 'end_turn';
  const metadata = {
    metrics: { latencyMs: 1 },
    usage: {
      inputTokens: usage.input - usage.cacheRead - usage.cacheCreation,
      outputTokens: usage.output,
      totalTokens: usage.input + usage.output,
      cacheReadInputTokens: usage.cacheRead,
      cacheWriteInputTokens: usage.cacheCreation,
    },
  };
  let contentBlockIndex = -1;
  const block = (delta, start?) =>
    Buffer.concat([
      ...(++contentBlockIndex === 0 ? [frame('messageStart', { role: 'assistant' })] : []),
      ...(start ? [frame('contentBlockStart', { contentBlockIndex, start })] : []),
      frame('contentBlockDelta', { contentBlockIndex, delta }),
      frame('contentBlockStop', { contentBlockIndex }),
    ]);
  const content = [
    ...(reasoning ? [{ reasoningContent: { reasoningText: { text: reasoning, signature: 'c2ln' } } }] : []),
    { text },
    ...tools.map(({ id, name, args }) => ({ toolUse: { toolUseId: id, name, input: JSON.parse(args) } })),
  ];
  return {
    contentType: 'application/vnd.amazon.eventstream',
    send({ reasoning, text, tool }) {
      if (tool) return block({ toolUse: { input: tool.args } }, { toolUse: { toolUseId: tool.id, name: tool.name } });
      return block(reasoning ? { reasoningContent: { text: reasoning } } : { text });
    },
    fail: (message) => frame('modelStreamErrorException', { message }, 'exception'),
    end: () => Buffer.concat([frame('messageStop', { stopReason }), frame('metadata', metadata)]),
    whole: () => ({ output: { message: { role: 'assistant', content } }, stopReason, ...metadata }),
  };
}
