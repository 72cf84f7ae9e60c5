import { tool } from '@langchain/core/tools';
import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { z } from 'zod';
import { scriptedModel } from '../../scripted/models.ts';
import type { ChatProtocol, Usage } from '../../scripted/script.ts';
import { type Reply, type ScriptedRequest, type Step, startScriptedServer } from '../../scripted/server.ts';

export const QUESTION = { messages: [{ role: 'user', content: 'Is the Ridge jacket waterproof?' }] };
/** About 2,000 tokens. */
export const INSTRUCTIONS = 'Answer from the catalogue, in plain words, and name the product. '.repeat(150);
const WORDS = 'Yes, the Ridge jacket is waterproof to twenty thousand millimetres.'.split(/(?= )/);

export interface Answering {
  /** Before the first chunk. */
  firstMs?: number;
  /** Between that and the text. */
  before?: Step[];
  gapMs?: number;
  /** One long gap in mid-text. */
  freezeMs?: number;
  usage?: Usage;
}

type Node = (state: typeof MessagesAnnotation.State) => Promise<Partial<typeof MessagesAnnotation.Update>>;
export type Kit = Awaited<ReturnType<typeof startKit>>;

/** What the scripted applications are made of. A test passes a `sleep` that runs on a virtual clock. */
export async function startKit(sleep: (ms: number) => Promise<unknown>) {
  let script: (request: ScriptedRequest) => Reply = () => [];
  const server = await startScriptedServer((request) => script(request));
  const pause = (ms: number): Step => ({ wait: () => sleep(ms) });
  return {
    sleep,
    pause,
    close: server.close,

    answer({ firstMs = 200, before = [], gapMs = 20, freezeMs, usage }: Answering = {}): Step[] {
      const gap = (index: number) => pause(index === 4 ? (freezeMs ?? gapMs) : gapMs);
      const text = WORDS.flatMap((word, index) => (index ? [gap(index), { text: word }] : { text: word }));
      return [
        pause(firstMs),
        { text: '' },
        ...before,
        ...text,
        { usage: usage ?? { input: 40, output: WORDS.length } },
      ];
    },

    /** A real adapter, whose provider plays `reply`. */
    model(reply: Reply | typeof script, protocol: ChatProtocol = 'openai', fields?: Record<string, unknown>) {
      script = typeof reply === 'function' ? reply : () => reply;
      return scriptedModel(protocol, server.url, fields);
    },

    /** A node that runs tools side by side, each for its milliseconds. */
    tools(times: Record<string, number>): Node {
      const tools = Object.entries(times).map(([name, ms]) =>
        tool(() => sleep(ms).then(() => 'ok'), { name, schema: z.object({}) }),
      );
      return () => Promise.all(tools.map((each) => each.invoke({}))).then(() => ({}));
    },

    /** The nodes in a row. */
    graph(nodes: Record<string, Node>) {
      const [first = ''] = Object.keys(nodes);
      return new StateGraph(MessagesAnnotation).addSequence(Object.entries(nodes)).addEdge(START, first).compile();
    },
  };
}

export function respondWith(model: ReturnType<Kit['model']>, system?: string): Node {
  const opening = system === undefined ? [] : [{ role: 'system', content: system }];
  return async ({ messages }) => ({ messages: [await model.invoke([...opening, ...messages])] });
}

export async function drain(stream: AsyncIterable<unknown> | Promise<AsyncIterable<unknown>>): Promise<void> {
  for await (const _ of await stream);
}
