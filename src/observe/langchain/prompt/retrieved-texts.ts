const MAX_TEXTS = 2_000;
const MAX_VALUES = 20_000;
const MAX_DEPTH = 8;
/** A shorter field of a row is an id, a label or a date, which a prompt may hold by chance. */
const MIN_FIELD_LENGTH = 16;

/** The texts in what a retriever, a vector search or a database returned. They are referenced, never copied. */
export function retrievedTexts(result: unknown): string[] {
  const texts: string[] = [];
  const seen = new Set<object>();
  let values = 0;

  // Returns false once a limit is reached.
  const visit = (value: unknown, depth: number, isField: boolean): boolean => {
    if (++values > MAX_VALUES) return false;
    if (typeof value === 'string') {
      if (value.length >= (isField ? MIN_FIELD_LENGTH : 1)) texts.push(value);
      return texts.length < MAX_TEXTS;
    }
    if (typeof value !== 'object' || value === null || depth > MAX_DEPTH || ArrayBuffer.isView(value)) return true;
    const { pageContent } = value as { pageContent?: unknown };
    if (typeof pageContent === 'string') return visit(pageContent, depth, false);
    if (seen.has(value) || isEmbedding(value)) return true;
    seen.add(value);

    if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
      for (const item of value.values()) if (!visit(item, depth + 1, isField)) return false;
    } else {
      // Search engines echo the query, which is the user's text.
      for (const [key, item] of Object.entries(value))
        if (key !== 'query' && !visit(item, depth + 1, true)) return false;
    }
    return true;
  };

  visit(result, 0, false);
  return texts;
}

/** Rows often carry their vector, which alone would use up the limit on values. */
function isEmbedding(value: object): boolean {
  return Array.isArray(value) && value.length > 32 && typeof value[0] === 'number' && typeof value.at(-1) === 'number';
}
