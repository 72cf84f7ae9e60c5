import { Socket } from 'node:net';

// Cloud SDKs look for credentials at a metadata address, and tracers report home, unless they are told not to.
for (const name of Object.keys(process.env)) {
  if (/^(LANGSMITH|LANGCHAIN|LANGFUSE|OTEL|AWS|GOOGLE|AZURE|OPENAI|ANTHROPIC)_|_PROXY$/i.test(name))
    delete process.env[name];
}
Object.assign(process.env, { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' });

// Every client, whether it uses fetch, node:http, node:http2 or TLS, connects through this method.
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [target, givenHost] = args.flat();
  const host = target?.host ?? givenHost;
  if (host !== '127.0.0.1') throw new Error(`Tests may not connect to ${host}`);
  return connect.apply(this, args);
};
