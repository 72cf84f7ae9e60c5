export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f9; --card: #fff; --ink: #171a23; --muted: #5d6576; --line: #e5e8ef;
  --accent: #4757e6; --good: #0b7a4b; --bad: #c72c3b;
  --c0: #5666f0; --c1: #f2a022; --c2: #14a898; --c3: #dd5fa5; --c4: #a9b4fa; --c5: #e5484d; --c6: #9458dc;
  --c7: #38b0ea; --c8: #84b938; --c9: #b17a4c; --c10: #dcc836; --c11: #3f7185; --c12: #98a0b0;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1016; --card: #171a23; --ink: #e9ebf2; --muted: #99a1b5; --line: #282d3b;
    --accent: #94a0ff; --good: #4ed49a; --bad: #ff7d88; --c0: #6f7dff; --c4: #c3caff; --c12: #687186;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; padding: 36px 24px; max-width: 1180px; background: var(--page); color: var(--ink);
  font: 14px/1.5 Inter, system-ui, sans-serif;
}
h1, h2, h3, p, figure { margin: 0; }
h1, h2, h3, p { overflow-wrap: anywhere; }
h1 { margin: 4px 0 8px; font-size: 30px; line-height: 1.2; letter-spacing: -.02em; }
h2 { display: inline; font-size: 17px; }
h3 { font-size: 15px; }
a, .brand { color: var(--accent); }
.brand { font-weight: 600; }
.faint, th, footer { color: var(--muted); }
.strong, .good, .bad { font-weight: 600; }
.good { color: var(--good); }
.bad { color: var(--bad); }
.grid { display: flex; flex-wrap: wrap; gap: 14px; margin-top: 14px; }
.card { flex: 1 1 440px; min-width: 0; padding: 16px 18px; background: var(--card); border: 1px solid var(--line); border-radius: 12px; }
.card.wide { flex-basis: 100%; }
.card.tile { flex-basis: 170px; }
.tile b { display: block; font-size: 28px; line-height: 1.3; letter-spacing: -.02em; }
.tile:first-child b { color: var(--accent); }
.card p { font-size: 13px; }
.card .line { margin-top: 6px; }
.card .continued { margin: 0 0 0 18px; }
.first .card .line { font-size: 15px; }
.plot { position: relative; margin-top: 12px; }
.scroll { overflow-x: auto; margin: 8px 0 4px; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 0 5px 14px; text-align: right; white-space: pre; }
th { font-weight: 500; }
td { border-top: 1px solid var(--line); }
th:first-child, td:first-child { padding-left: 0; }
.words { text-align: left; }
.wide .words:not(:first-child) { padding-left: 28px; }
.bar { width: 110px; height: 8px; }
.bar i { display: block; height: 100%; border-radius: 2px; background: var(--c0); }
header { margin-bottom: 22px; }
details { margin-top: 22px; }
summary { cursor: pointer; }
summary span { margin-left: 10px; }
footer { margin-top: 28px; font-size: 12px; }
`;
