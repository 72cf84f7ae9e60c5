import type { Group } from '../summarise/group.ts';
import type { Report } from '../summarise/report.ts';
import { adviceSection } from './advice-section.ts';
import { blameSection } from './blame-sections.ts';
import { cacheSection, costSection } from './cost-sections.ts';
import { firstScreen, leadingGroup, TOP_CHANGES } from './first-screen.ts';
import { clip, count, plural, utc } from './format.ts';
import { only, type Section } from './section.ts';
import { marksSection, outcomesOf, pageSection, routesSection, slowestSection, waitSection } from './time-sections.ts';
import { growthSection, promptSection, usageSection } from './token-sections.ts';
import { verdictSections } from './verdict-sections.ts';

const VALUES_LISTED = 3;

export function reportSections(report: Report): Section[] {
  return [
    { title: 'first-text report', lines: sampleLines(report) },
    ...firstScreen(report),
    ...verdictSections(report),
    ...report.groups.flatMap((group) => [groupHeading(group, report), ...groupSections(group, report)]),
  ];
}

export function sampleLines({ source, requests, window: { from, to, first, last } }: Report): string[] {
  const asked = only([from && `from ${utc(from)}`, to && `to ${utc(to)}`]).join(' ');
  return only([
    `${plural(requests, 'traced request')} in ${source}`,
    asked && `Window: ${asked} UTC`,
    first && last && `Requests started from ${utc(first)} to ${utc(last)} UTC`,
  ]);
}

export function groupHeading(group: Group, { by }: Report): Section {
  const environment = Object.entries(group.environment).map(([name, values]) => {
    const listed = values.slice(0, VALUES_LISTED).map((value) => clip(value));
    const more = values.length > VALUES_LISTED ? ` and ${count(values.length - VALUES_LISTED)} more` : '';
    return `${name}: ${listed.join(', ')}${more}`;
  });
  return {
    title: by === null ? clip(group.service) : `${clip(group.service)} · ${clip(by)} = ${clip(group.key)}`,
    major: true,
    lines: [outcomesOf(group)],
    notes: environment.length ? [environment.join(' · ')] : [],
  };
}

export function groupSections(group: Group, report: Report): Section[] {
  const isOnFirstScreen = group === leadingGroup(report) && group.advice.length <= TOP_CHANGES;
  const sections = [
    marksSection,
    routesSection,
    pageSection,
    blameSection,
    waitSection,
    promptSection,
    cacheSection,
    costSection,
    usageSection,
    growthSection,
    slowestSection,
  ];
  return only([
    group.advice.length > 0 && !isOnFirstScreen && adviceSection(group.advice, 'All advice'),
    ...sections.map((sectionOf) => sectionOf(group)),
  ]);
}
