import { inspect } from 'node:util';
import { modelOf } from './adapters.ts';
import { startProvider } from './provider.ts';

const STOCK_TOOL = {
  type: 'function',
  function: {
    name: 'stock',
    description: 'Looks up how many of an item are in stock',
    parameters: {
      type: 'object',
      properties: { item: { type: 'string', description: 'Its name' } },
      required: ['item'],
    },
  },
};

/** Makes one call, and sorts the scenario's facts into those that the adapter dropped and those that are wrong. */
export async function runCell(traced, { adapter, way, scenario, byInit }) {
  const provider = await startProvider(adapter, scenario);
  let given = '';
  const see = (value) => {
    // Two of Google's adapters echo the raw response as custom events, for debugging. That is no part of the reply.
    if (value?.event === 'on_custom_event') return value;
    // A message's own way of showing itself leaves fields out.
    given += inspect(value, { depth: 12, customInspect: false });
    return value;
  };
  try {
    const model = await modelOf(adapter, provider.url, { byInit, ...way.fields });
    const bound = await model.bindTools?.([STOCK_TOOL]);
    // What binding would have passed on, in the adapter's own format.
    const { tools } = { ...bound?.config, ...bound?.kwargs, ...bound?.defaultOptions };
    const { calls, request, error } = await traced(() =>
      way.call(way.isUnbound ? model : (bound ?? model), see, tools),
    );
    if (calls.length !== 1) return { dropped: [], wrong: { calls: { got: calls.length, right: 1, error } } };
    const facts = scenario.facts({ adapter, call: calls[0], request, provider, error });
    const verdict = { dropped: [], wrong: {} };
    for (const [name, { got, right, isRight, trace }] of Object.entries(facts)) {
      const isLacking = adapter.lacks.includes(name);
      if (isLacking ? got === undefined : isRight) continue;
      const isDropped = got === undefined && trace !== undefined && given.search(trace) < 0;
      if (isDropped) verdict.dropped.push(name);
      else verdict.wrong[name] = { got, right: isLacking ? 'absent' : right };
    }
    return verdict;
  } finally {
    provider.close();
  }
}
