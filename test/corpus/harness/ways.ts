import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { App, Shape } from '../shape.ts';
import { FORMATS } from './formats.ts';

/** What the user has read, and when. */
function startScreen() {
  const start = performance.now();
  const screen = {
    text: '',
    times: [],
    add(text) {
      screen.text += text;
      screen.times.push(...Array(text.length).fill(Math.round(performance.now() - start)));
    },
    /** When the first character of `text` appeared, if all of it did. */
    timeOf: (text) => screen.times[screen.text.indexOf(text)],
  };
  return screen;
}

async function runDirectly(app: App) {
  const screen = startScreen();
  await app(screen.add);
  return screen;
}

async function runBehindServer(app: App, formatName: Shape['format']) {
  const format = FORMATS[formatName];
  let handled;
  const server = createServer((_request, response) => {
    const { show, end } = format.open(response.setHeader('content-type', format.contentType));
    handled = app(show).finally(end);
    // A failure is thrown below, once the client has read the response.
    handled.catch(() => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const screen = startScreen();
    const outgoing = request({ host: '127.0.0.1', port: server.address().port, method: 'POST', agent: false });
    const [response] = await once(outgoing.end(), 'response');
    for await (const chunk of response.setEncoding('utf8')) screen.add(format.decode(chunk));
    await handled;
    return screen;
  } finally {
    server.close();
  }
}

export const WAYS = [
  { way: 'directly', run: runDirectly, dueAt: (truth) => truth.shownAt },
  { way: 'behind a server', run: runBehindServer, dueAt: (truth) => truth.collectedAt ?? truth.shownAt },
];
