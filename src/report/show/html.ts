import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { VERSION } from '../../attributes.ts';
import type { Group } from '../summarise/group.ts';
import type { Report } from '../summarise/report.ts';
import { type ChartData, chartsOf, GROUPS_CHARTED } from './charts.ts';
import { firstScreen } from './first-screen.ts';
import { headlineOf, type Tile, tilesOf } from './headline.ts';
import { html, Markup } from './markup.ts';
import { PAGE_SCRIPT } from './page-script.ts';
import { PAGE_STYLE } from './page-style.ts';
import { groupHeading, groupSections, sampleLines } from './report-sections.ts';
import { type Cell, type Section, styled, type Table } from './section.ts';
import { verdictSections } from './verdict-sections.ts';

/** One file that needs no network: its policy lets it load nothing, and run only its own script. */
export async function renderHtml(report: Report): Promise<string> {
  const { groups, warnings } = report;
  const charts = chartsOf(report);
  const script = `${await chartLibrary()}\n${PAGE_SCRIPT}`;
  const hash = createHash('sha256').update(script).digest('base64');
  // Inside a script element, only "<" can end the data early.
  const chartData = JSON.stringify(charts).replaceAll('<', '\\u003c');
  const tiles = groups.length === 1 ? groups.flatMap(tilesOf) : [];
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>${headlineOf(report)}</title>
<style>${new Markup(PAGE_STYLE)}</style>
</head>
<body>
<header>
<p class="brand">first-text report</p>
<h1>${headlineOf(report)}</h1>
<p class="faint">${sampleLines(report).join(' · ')}</p>
${warnings.map((warning) => html`<p class="bad">${warning}</p>`)}
</header>
<main>
<div class="grid first">${firstScreen(report).map((section) => cardOf(section, true))}</div>
<div class="grid">${tiles.map(tileOf)}${verdictSections(report).map((section) => cardOf(section, true))}</div>
<div class="grid" id="figures">${charts.map(figureOf)}</div>
${groups.length > GROUPS_CHARTED && html`<p class="faint">The charts show the ${GROUPS_CHARTED} largest groups.</p>`}
${groups.map((group) => detailsOf(group, report))}
</main>
<footer>first-text ${VERSION}. Percentiles are nearest-rank. ~ marks an estimate, and — a figure that was not measured.</footer>
<script type="application/json" id="charts">${new Markup(chartData)}</script>
<script>${new Markup(script)}</script>
</body>
</html>
`.html;
}

/** Chart.js ships this build, with its licence notice, but does not export it. */
async function chartLibrary(): Promise<string> {
  const folder = dirname(createRequire(import.meta.url).resolve('chart.js'));
  const source = await readFile(join(folder, 'chart.umd.min.js'), 'utf8');
  return source.replace(/\n\/\/# sourceMappingURL=.*/, '');
}

function tileOf({ label, figure, detail }: Tile): Markup {
  return html`<div class="card tile"><p class="faint">${label}</p><b>${figure}</b><p class="faint">${detail}</p></div>`;
}

function figureOf({ title, covers, labels = [] }: ChartData): Markup {
  const height = Math.max(260, 110 + labels.length * 20);
  return html`<figure class="card"><h3>${title}</h3><p class="faint">${covers}</p>
<div class="plot" style="height:${height}px"><canvas role="img" aria-label="${title}: ${covers}"></canvas></div></figure>`;
}

function detailsOf(group: Group, report: Report): Markup {
  const { title, lines = [], notes = [] } = groupHeading(group, report);
  const cards = groupSections(group, report).map((section) => cardOf(section, section.wide));
  return html`<details${report.groups.length === 1 && ' open'}>
<summary><h2>${title}</h2> <span class="faint">${lines.map(contentOf)}</span></summary>
${notes.map(noteOf)}<div class="grid">${cards}</div></details>`;
}

function cardOf({ title, covers = '', lines = [], table, notes = [] }: Section, wide: boolean | undefined): Markup {
  return html`<section class="card${wide && ' wide'}"><h3>${title}</h3>${noteOf(covers)}
${lines.map(lineOf)}${table && tableOf(table)}${notes.map(noteOf)}</section>\n`;
}

/** A line that the terminal indents goes on from the one before. */
function lineOf(line: Cell): Markup {
  const { text, tone } = styled(line);
  return html`<p class="line ${tone}${text.startsWith(' ') && ' continued'}">${text}</p>`;
}

function noteOf(text: string): Markup {
  return html`<p class="faint">${text}</p>`;
}

function tableOf({ head, rows, words }: Table): Markup {
  const align = (column: number) => words.includes(column) && 'words';
  const headings = head.map((text, column) => html`<th scope="col" class="${align(column)}">${text}</th>`);
  const cellOf = (cell: Cell, column: number) =>
    html`<td class="${align(column)} ${styled(cell).tone}">${contentOf(cell)}</td>`;
  const body = rows.map((row) => html`<tr>${row.map(cellOf)}</tr>\n`);
  return html`<div class="scroll"><table><thead><tr>${headings}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function contentOf(cell: Cell): Markup {
  const { text, href, bar } = styled(cell);
  if (bar !== undefined) return html`<div class="bar"><i style="width:${(bar * 100).toFixed(1)}%"></i></div>`;
  return href ? html`<a href="${href}" rel="noreferrer">${text}</a>` : html`${text}`;
}
