export const HELP = `Usage
  first-text report [FILE... | --jaeger URL] [options]
      How long users waited for the first real text, where the wait went, what it cost, and what to change.
  first-text explain TRACE_OR_REQUEST_ID [FILE... | --jaeger URL] [options]
      One request as a waterfall, across its processes.

Where to read
  FILE...              OTLP JSON, OTLP JSON Lines, or a download from Jaeger's UI. "-" is standard input.
  --jaeger URL         The address of Jaeger's UI, with its base path. Jaeger 2.12 or later.
  --header "Name: v"   Send a header to Jaeger. Repeatable. FIRST_TEXT_JAEGER_AUTH sets Authorization.
  --page-size N        Traces to ask Jaeger for at a time (500).
  --jaeger-ui URL      Where links to traces point (the address of --jaeger).
  --service NAME       Only this service.
  --since TIME         30m, 2d or 2027-01-31T09:00Z (1h for Jaeger, everything for files).
  --until TIME         The same forms (now).

Report
  --by NAME            Group by model, provider, node, route, name, status, or any span or resource attribute.
  --baseline VALUE     Compare each group with this one, with confidence intervals.
  --slo OBJECTIVE      [answer|visible|useful|total|stall:]95%:800ms, or speed:90%:20/s. Repeatable.
  --fail-if-worse      Exit with 1 if a group's wait or errors are clearly worse than the baseline's.
  --prices FILE        Your own prices: { "MODEL": { "input": 2.5, "output": 10 } }, in dollars a million tokens.
  --json               Print JSON.
  --html FILE          Also write one self-contained page with charts.

  -h, --help           This text.
  -v, --version        The version.

Examples
  first-text report --jaeger http://127.0.0.1:16686 --since 2h --slo 95%:800ms
  first-text report spans.jsonl --by model --baseline gpt-4o --html report.html

Exit codes: 0 fine, 1 objective missed or worse than the baseline, 2 bad input, no back end, or no data to judge by.
NO_COLOR turns colour off.
`;
