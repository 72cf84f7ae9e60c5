import { ANSWER, CLIENT, FLOW, MARK, REQUEST_ID, STEP_PREFIX, TIME, USAGE } from '../../attributes.ts';
import { LIMITS } from '../limits.ts';
import { outsideServer, pageOf } from '../outside-server.ts';
import { adviceSection } from '../show/advice-section.ts';
import { clip, count, estimated, ms, percent, plural, SHOWN_MS } from '../show/format.ts';
import { GUESS_HINT, MARK_LABELS, PAGE_LABELS, PHASE_MEANINGS } from '../show/labels.ts';
import { type Cell, only, type Section } from '../show/section.ts';
import { phaseCells } from '../show/time-sections.ts';
import { flagOf, isPage, isRequest, numberOf, outcomeOf, type Span, textOf } from '../span.ts';
import { basisOf, describeBasis } from '../summarise/basis.ts';
import { summariseRequest } from '../summarise/one-request.ts';
import { traceLink } from '../summarise/slowest.ts';
import { largestFirst, phasesFrom } from '../summarise/wait.ts';
import { fillersOf } from './critical-path.ts';
import { waterfallSection } from './waterfall.ts';

/** `spans` are one trace's, in order of start. If `id` is a request id, only those requests get a section. */
export async function explainTrace(
  spans: readonly Span[],
  id: string,
  jaegerUi: string | undefined,
): Promise<Section[]> {
  const { traceId } = spans[0] as Span;
  const requests = spans.filter(isRequest);
  const named = requests.filter((request) => textOf(request, REQUEST_ID) === id);
  const asked = named.length ? named : requests;
  const shown = asked.slice(0, LIMITS.explainedRequests);
  const pages = spans.filter(isPage).map((span) => ({ ...span, requestId: textOf(span, REQUEST_ID) }));
  const pageFor = (request: Span) => pageOf(textOf(request, REQUEST_ID), pages);

  const sectionsFor = async (request: Span) => {
    const page = pageFor(request);
    const served = requests.filter((other) => other.service === request.service && pageFor(other) === page);
    const { advice } = await summariseRequest(request, spans);
    return only([
      requestSection(request, spans, page && pageLine(page, request, served.length)),
      advice.length > 0 && adviceSection(advice),
    ]);
  };
  const lines = only([
    traceLink(jaegerUi, traceId),
    requests.length === 0 && 'No span of this trace is a request.',
    asked.length > shown.length &&
      `Of its ${plural(asked.length, 'request')}, the first ${shown.length} are explained.`,
  ]);
  const explained = await Promise.all(shown.map(sectionsFor));
  return [{ title: `Trace ${traceId}`, major: true, lines }, waterfallSection(spans), ...explained.flat()];
}

const FILLERS_NAMED = 3;

function requestSection(request: Span, trace: readonly Span[], inPage: string | undefined): Section {
  const read = (name: string) => numberOf(request, name);
  const answerMs = read(MARK.answer.attribute);
  const answerCall = trace.find(({ spanId }) => spanId === textOf(request, ANSWER.spanId)) ?? request;
  const phases = largestFirst(phasesFrom(read, (name) => numberOf(answerCall, name)));
  const fillers = fillersOf(request, trace)
    .slice(0, FILLERS_NAMED)
    .map(
      ({ span, node, ms: fillerMs }) =>
        `In your own code${node === undefined ? '' : ` in ${clip(node)}`}: ${clip(span.name)} took ${ms(fillerMs)} of the wait.`,
    );
  const [largest] = phases;
  const verdict = only([
    answerMs === undefined ? 'No answer text.' : `First answer text after ${ms(answerMs)}.`,
    largest && `The largest part of the wait is ${largest[0]}: ${ms(largest[1])}.`,
  ]).join(' ');
  const rows = phases
    .filter(([, phaseMs]) => phaseMs >= SHOWN_MS)
    .map(([phase, phaseMs]): Cell[] => [
      phase,
      ...phaseCells(phaseMs, answerMs),
      { text: PHASE_MEANINGS[phase], tone: 'faint' },
    ]);
  const model = textOf(request, ANSWER.model);
  const about = only([outcomeOf(request).replaceAll('_', ' '), model, textOf(request, REQUEST_ID)]);
  return {
    title: `${clip(request.name)} in ${clip(request.service)}`,
    covers: about.map((text) => clip(text)).join(' · '),
    lines: only<Cell>([{ text: verdict, tone: 'strong' }, ...fillers, inPage]),
    table: largest && { head: ['phase', 'time', 'share', '', ''], words: [0, 3, 4], rows },
    notes: only([
      ...detailsOf(request),
      textOf(request, ANSWER.selectedBy) === 'guess' && `The answer call is a guess. ${GUESS_HINT}`,
    ]),
  };
}

function detailsOf(request: Span): (string | false)[] {
  const read = (name: string) => numberOf(request, name);
  const steps = [...request.attributes.keys()].filter((name) => name.startsWith(STEP_PREFIX));
  const stepEntries = steps.map((name) => [clip(name.slice(STEP_PREFIX.length).replace(/_ms$/, '')), read(name)]);
  const share = read(TIME.frameworkShare);
  const [input, output] = [read(USAGE.input), read(USAGE.output)];
  const asInput = estimated(count, Boolean(read(USAGE.inputEstimated)));
  return [
    `Measured ${clip(describeBasis(basisOf(request)))}`,
    listOf('Marks', {
      [MARK_LABELS.chunkMs]: read(MARK.chunk.attribute),
      'first reasoning': read(MARK.reasoning.attribute),
      'first tool call': read(MARK.toolCall.attribute),
      [MARK_LABELS.visibleMs]: read(MARK.visible.attribute),
      [MARK_LABELS.usefulMs]: read(MARK.useful.attribute),
      [MARK_LABELS.totalMs]: request.durationUs / 1000,
    }),
    listOf('After the first text', { [MARK_LABELS.stallMs]: read(FLOW.stallMs) }),
    listOf(share === undefined ? 'Whole request' : `Whole request, framework share ${percent(share)}`, {
      IO: read(TIME.io),
      app: read(TIME.app),
      consumer: read(TIME.consumer),
      framework: read(TIME.framework),
    }),
    listOf('Framework steps', Object.fromEntries(stepEntries)),
    (input ?? output) !== undefined && `Tokens: ${asInput(input)} in, ${count(output)} out`,
  ];
}

function pageLine(page: Span, request: Span, requestsServed: number): string {
  const receivedMs = numberOf(page, CLIENT.received);
  const marks = listOf('In the page', {
    [PAGE_LABELS.receivedMs]: receivedMs,
    [PAGE_LABELS.domMs]: numberOf(page, CLIENT.dom),
    [flagOf(page, CLIENT.hidden) ? 'painted (hidden tab)' : PAGE_LABELS.paintMs]: numberOf(page, CLIENT.paint),
  });
  if (!marks) return 'The page received no text.';
  if (requestsServed > 1) return `${marks}. That wait spans ${plural(requestsServed, 'request')} to this service.`;
  const split = outsideServer(receivedMs, {
    selectedBy: textOf(request, ANSWER.selectedBy),
    visibleMs: numberOf(request, MARK.visible.attribute),
    answerMs: numberOf(request, MARK.answer.attribute),
  });
  return split ? `${marks}. Outside this server: ${ms(split.outsideMs)}.` : `${marks}.`;
}

function listOf(title: string, times: Record<string, number | undefined>): string | false {
  const items = Object.entries(times).filter(([, value]) => value !== undefined);
  return items.length > 0 && `${title}: ${items.map(([label, value]) => `${label} ${ms(value)}`).join(', ')}`;
}
