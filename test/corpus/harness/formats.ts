import { ASKED } from '../parts/shop.ts';

const sseFrame = (event) => `data: ${JSON.stringify(event)}\n\n`;
const jsonLine = (event) => `${JSON.stringify(event)}\n`;

// Servers often open with metadata and an echo of the question, which must not be taken for the answer.
const OPENING = { type: 'start', question: ASKED };

function eventFormat(contentType, encode) {
  return {
    contentType,
    open(response) {
      response.write(encode(OPENING));
      return {
        show: (text, type = 'token') => response.write(encode({ type, text })),
        end: () => response.end(encode({ type: 'done' })),
      };
    },
    decode: (chunk) => (chunk.match(/\{.*\}/g) ?? []).map((json) => JSON.parse(json).text ?? '').join(''),
  };
}

/** How a server writes what is shown, and how a client reads the text back from one write. */
export const FORMATS = {
  sse: eventFormat('text/event-stream', sseFrame),
  ndjson: eventFormat('application/x-ndjson', jsonLine),
  text: {
    contentType: 'text/plain; charset=utf-8',
    open: (response) => ({ show: (text) => response.write(text), end: () => response.end() }),
    decode: (chunk) => chunk,
  },
  json: {
    contentType: 'application/json',
    open(response) {
      const body = {};
      return {
        show(text, field = 'reply') {
          body[field] = (body[field] ?? '') + text;
        },
        end: () => response.end(JSON.stringify(body)),
      };
    },
    decode: (chunk) => Object.values(JSON.parse(chunk)).join(''),
  },
};
