import { hasVisibleText } from '../record/text/visible.ts';

/** This many letters in common are no coincidence. */
const PROBE_LENGTH = 12;

/** Markdown and JSON lose their punctuation on the way to the page. */
function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, '').toLowerCase();
}

function textNodesOf(element: Element): Text[] {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

export interface AnswerFinder {
  received(text: string): void;
  /** Call after each change to the element. */
  find(): Text | undefined;
}

/**
 * Finds the first text node in `element` that shows received text. That the element changed is not enough:
 * a placeholder can tick, and earlier turns can be rendered again, while the answer sits in a buffer.
 */
export function answerFinder(element: Element): AnswerFinder {
  let before = new Map<Text, string>();
  let opening = '';
  let letters = '';

  function isReceived(shown: string): boolean {
    const shownLetters = lettersOf(shown);
    if (!shownLetters) return hasVisibleText(shown) && opening.startsWith(shown.trim().charAt(0));
    // A bare number may be a placeholder's clock, so it counts only as the answer's opening.
    if (/^\d+$/.test(shownLetters)) return letters.startsWith(shownLetters);
    if (letters.includes(shownLetters.slice(0, PROBE_LENGTH))) return true;
    // A label may stand before the text.
    if (letters.length >= PROBE_LENGTH) return shownLetters.includes(letters.slice(0, PROBE_LENGTH));
    return letters !== '' && shownLetters.endsWith(letters);
  }

  function find(): Text | undefined {
    const nodes = textNodesOf(element);
    if (!opening) {
      before = new Map(nodes.map((node) => [node, node.data]));
      return undefined;
    }
    const removed = [...before].flatMap(([node, text]) => (node.isConnected || !hasVisibleText(text) ? [] : text));
    return nodes.find((node) => {
      // A node keeps its old text, or takes the place of one removed node: only what follows that is new.
      const index = before.has(node) ? -1 : removed.findIndex((text) => node.data.startsWith(text));
      const old = (index < 0 ? before.get(node) : removed.splice(index, 1)[0]) ?? '';
      return isReceived(node.data.startsWith(old) ? node.data.slice(old.length) : node.data);
    });
  }

  find();
  return {
    received(text) {
      opening ||= text.trim();
      letters += lettersOf(text);
    },
    find,
  };
}
