const COLUMNS = {
  'Served model': ['responseModel'],
  'Reply id': ['responseId'],
  'Finish reason': ['finish', 'cutOff'],
  'Input, output': ['input', 'output'],
  'Cached tokens': ['cacheRead', 'cacheCreation'],
  'Reasoning tokens': ['reasoningTokens'],
  'Reasoning mark': ['reasoningMark'],
  'Tool call mark': ['toolMark'],
  'Failure in a stream': ['failure'],
};

const row = (cells) => `| ${cells.join(' | ')} |`;

function cellOf(facts, adapter, results) {
  if (facts.every((name) => adapter.lacks.includes(name))) return '–';
  // `invoke` has no stream for a failure to be in.
  const ways = [...new Set(results.map(({ way }) => way))].filter(
    (way) => way !== 'invoke' || !facts.includes('failure'),
  );
  const drops = (way) =>
    results.some((result) => result.way === way && facts.some((name) => result.dropped.includes(name)));
  const [kept, lost] = [ways.filter((way) => !drops(way)), ways.filter(drops)];
  if (lost.length === 0) return 'yes';
  if (kept.length === 0) return 'no';
  return kept.length < lost.length ? `only ${kept.join(', ')}` : `not ${lost.join(', ')}`;
}

/** The table of docs/adapters.md. Each result has an adapter's name, a way's name, and the facts that were dropped. */
export function supportTable(adapters, results) {
  const rows = Object.entries(adapters).map(([name, adapter]) => {
    const own = results.filter((result) => result.adapter === name);
    return row([name, ...Object.values(COLUMNS).map((facts) => cellOf(facts, adapter, own))]);
  });
  const heads = ['Adapter', ...Object.keys(COLUMNS)];
  return [row(heads), `|${'---|'.repeat(heads.length)}`, ...rows].join('\n');
}
