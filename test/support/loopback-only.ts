// Adapters reach out unasked (ChatOpenAI downloads a tokenizer), so every other address is refused.
const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]', '::1'];
const realFetch = globalThis.fetch;

globalThis.fetch = (input, init) => {
  const { hostname } = new URL(input instanceof Request ? input.url : input);
  if (LOOPBACK.includes(hostname)) return realFetch(input, init);
  // LangChain retries every failure for a minute, except an abort.
  return Promise.reject(new DOMException(`Tests may not fetch ${hostname}`, 'AbortError'));
};

// Some clients and tools do not go through `fetch`.
const { prototype } = process.getBuiltinModule('node:net').Socket;
const realConnect = prototype.connect;

prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === 'object' ? first.host : second;
  if (typeof host !== 'string' || LOOPBACK.includes(host)) return realConnect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`Tests may not connect to ${host}`)));
  return this;
};
