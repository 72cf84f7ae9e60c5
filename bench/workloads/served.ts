import { createServer, type RequestListener } from 'node:http';
import { Duplex } from 'node:stream';
import { conversation, words } from './inputs.ts';
import { InstantModel } from './instant-model.ts';
import { delivery, type MakeJob } from './job.ts';

const BODY = '{"question":"Will it keep me dry?"}';
const REQUEST = `POST /chat HTTP/1.1\r\nHost: shop\r\nContent-Type: application/json\r\nContent-Length: ${BODY.length}\r\n\r\n${BODY}`;
const EVENT = 'data: ';

/** Sends one request to be answered by `answer`, and resolves when the response is over. `onWrite` gets what is written. */
type Ask = (answer: RequestListener, onWrite: (text: string) => void) => Promise<void>;

/** Node's own server, on a kept-alive connection in memory: the kernel's work is no variant's cost, and is noisy. */
function connect(): Ask {
  let current: { answer: RequestListener; onWrite(text: string): void; done(): void };
  const connection = new Duplex({
    decodeStrings: false,
    read() {},
    write(chunk, _, written) {
      current.onWrite(String(chunk));
      written();
    },
  });
  createServer((request, response) => {
    response.on('close', current.done);
    request.on('data', () => {}).on('end', () => current.answer(request, response));
  }).emit('connection', connection);
  return (answer, onWrite) =>
    new Promise((done) => {
      current = { answer, onWrite, done };
      connection.push(REQUEST);
    });
}

/** A model's chunks, written as server-sent events. */
export const chat: MakeJob = (chunks) => {
  const texts = words(chunks);
  const model = new InstantModel(texts);
  const ask = connect();
  return {
    delivers: delivery(texts),
    modelCalls: 1,
    prepare(config, consumer) {
      const messages = conversation();
      const answer: RequestListener = async (_, response) => {
        response.setHeader('content-type', 'text/event-stream');
        for await (const { content } of await model.stream(messages, config))
          response.write(`${EVENT}${JSON.stringify({ content })}\n\n`);
        response.end();
      };
      const read = (text: string): void => {
        if (text.startsWith(EVENT)) consumer.take(JSON.parse(text.slice(EVENT.length)).content);
      };
      return () => ask(answer, read);
    },
  };
};

/** Requests that call no model, one after another. */
export const plain: MakeJob = (requests) => {
  const reply = '{"ok":true}';
  const ask = connect();
  const answer: RequestListener = (_, response) => response.setHeader('content-type', 'application/json').end(reply);
  return {
    delivers: delivery([reply], requests),
    modelCalls: 0,
    prepare: (_, consumer) => async () => {
      const read = (text: string): void => consumer.take(text.endsWith(reply) && reply);
      for (let done = 0; done < requests; done++) await ask(answer, read);
    },
  };
};
