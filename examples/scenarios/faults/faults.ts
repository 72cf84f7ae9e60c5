import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createGzip } from 'node:zlib';
import { traceStream } from 'first-text';
import type { Step } from '../../scripted/script.ts';
import { drain, INSTRUCTIONS, type Kit, QUESTION, respondWith } from './kit.ts';

/** An application with one fault, and the change that the advice asks for. */
export interface Fault {
  id: string;
  fault: string;
  fix: string;
  /** Its saving is taken from like calls that had no fault, so the report needs to see some. */
  needsHealthyCalls?: boolean;
  request(kit: Kit, isFixed: boolean): Promise<void>;
}

const MESSAGES = { streamMode: 'messages' } as const;

export const FAULTS: Fault[] = [
  {
    id: 'held-text',
    fault: 'gzip is never flushed',
    fix: 'Flush after each write',
    async request(kit, isFixed) {
      const graph = kit.graph({ respond: respondWith(kit.model(kit.answer({ gapMs: 80 }))) });
      const server = createServer(async (_request, response) => {
        const gzip = createGzip();
        gzip.pipe(response.writeHead(200, { 'content-type': 'text/plain', 'content-encoding': 'gzip' }));
        for await (const [chunk] of await graph.stream(QUESTION, MESSAGES)) {
          gzip.write(chunk.text);
          if (isFixed) gzip.flush();
        }
        gzip.end();
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      await (await fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}`)).text();
      server.close();
      server.closeAllConnections();
    },
  },
  {
    id: 'held-text',
    fault: 'A graph is streamed in `values` mode',
    fix: 'Use `messages` mode',
    request(kit, isFixed) {
      const graph = kit.graph({
        respond: respondWith(kit.model(kit.answer({ gapMs: 80 }), 'anthropic', { streaming: true })),
      });
      return drain(graph.stream(QUESTION, { streamMode: isFixed ? 'messages' : 'values' }));
    },
  },
  {
    id: 'slow-step',
    fault: 'Three parallel tools take 900, 400 and 300 ms',
    fix: 'Cache the slowest',
    request(kit, isFixed) {
      const look = kit.tools({ stock: isFixed ? 0 : 900, price: 400, reviews: 300 });
      return drain(kit.graph({ look, respond: respondWith(kit.model(kit.answer())) }).stream(QUESTION, MESSAGES));
    },
  },
  {
    id: 'slow-steps',
    fault: 'Two parallel tools take 1,200 ms each',
    fix: 'Cache both',
    request(kit, isFixed) {
      const look = kit.tools(isFixed ? { stock: 0, price: 0 } : { stock: 1200, price: 1200 });
      return drain(kit.graph({ look, respond: respondWith(kit.model(kit.answer())) }).stream(QUESTION, MESSAGES));
    },
  },
  {
    id: 'between-steps',
    fault: 'Code between a tool and the model takes 900 ms',
    fix: 'Take it off the path',
    request: (kit, isFixed) =>
      drain(
        traceStream('chat', async () => {
          await kit.tools({ stock: 20 })({ messages: [] });
          if (!isFixed) await kit.sleep(900);
          return kit.model(kit.answer()).stream('Is it waterproof?');
        }),
      ),
  },
  {
    id: 'slow-start',
    fault: 'Signing in takes 600 ms',
    fix: 'Cache the session',
    request: (kit, isFixed) =>
      drain(
        traceStream('chat', async () => {
          if (!isFixed) await kit.sleep(600);
          return kit.model(kit.answer()).stream('Is it waterproof?');
        }),
      ),
  },
  {
    id: 'reasoning',
    fault: 'The model streams 800 ms of reasoning',
    fix: 'Turn reasoning off',
    request: (kit, isFixed) => think(kit, isFixed ? [] : [{ reasoning: 'Let me see.' }, kit.pause(800)]),
  },
  {
    id: 'reasoning',
    fault: 'It opens the stream, then reasons unseen for 800 ms',
    fix: 'Turn reasoning off',
    request: (kit, isFixed) => think(kit, isFixed ? [] : [kit.pause(800)]),
  },
  {
    id: 'retries',
    fault: 'The first attempt fails after 500 ms, beside a 400 ms tool',
    fix: 'Mend the failure',
    request(kit, isFixed) {
      const failure = [kit.pause(500), { fail: 'overloaded' }];
      const replies = [...(isFixed ? [] : [failure]), [kit.pause(250), { text: 'ridge jacket' }], kit.answer()];
      const model = kit.model(() => replies.shift() ?? []);
      const rewriter = model.withFallbacks([model]);
      const stock = kit.tools({ stock: 400 });
      const graph = kit.graph({
        look: (state) =>
          Promise.all([drain(rewriter.stream('Rewrite.', { tags: ['nostream'] })), stock(state)]).then(() => ({})),
        respond: respondWith(model),
      });
      return drain(graph.stream(QUESTION, MESSAGES));
    },
  },
  {
    id: 'broken-cache',
    fault: 'An id opens the system prompt; a miss costs 400 ms',
    fix: 'Take the id out',
    needsHealthyCalls: true,
    request(kit, isFixed) {
      const usage = { input: 2100, output: 10, cacheRead: isFixed ? 2048 : 0 };
      const model = kit.model(kit.answer({ firstMs: isFixed ? 200 : 600, usage }));
      const system = isFixed ? INSTRUCTIONS : `Request ${randomUUID()}. ${INSTRUCTIONS}`;
      return drain(kit.graph({ respond: respondWith(model, system) }).stream(QUESTION, MESSAGES));
    },
  },
];

/** Parallel tools of about one length, a cached prompt, and a streamed answer. */
export function healthyRequest(kit: Kit): Promise<void> {
  return shopRequest(kit, { stockMs: 300, system: INSTRUCTIONS, cacheRead: 2048 });
}

/** The same application after a bad deploy: a slow tool, a broken cache, and a freeze in every fourth answer. */
export function deployedRequest(kit: Kit, index: number): Promise<void> {
  const system = `Request ${randomUUID()}. ${INSTRUCTIONS}`;
  return shopRequest(kit, { stockMs: 900, system, cacheRead: 0, freezeMs: index % 4 ? undefined : 3000 });
}

function shopRequest(
  kit: Kit,
  state: { stockMs: number; system: string; cacheRead: number; freezeMs?: number | undefined },
): Promise<void> {
  const { stockMs, system, cacheRead, freezeMs } = state;
  const model = kit.model(kit.answer({ freezeMs, usage: { input: 2100, output: 10, cacheRead } }));
  const graph = kit.graph({
    look: kit.tools({ stock: stockMs, price: 400, reviews: 350 }),
    respond: respondWith(model, system),
  });
  const attributes = { version: cacheRead ? 'old' : 'new' };
  return drain(traceStream('chat', () => graph.stream(QUESTION, MESSAGES), { attributes }));
}

function think(kit: Kit, before: Step[]): Promise<void> {
  const usage = { input: 40, output: before.length ? 310 : 10, reasoning: before.length ? 300 : 0 };
  return drain(kit.model(kit.answer({ before, usage })).stream('Is it waterproof?'));
}
