import { hasVisibleText } from '../../../record/text/visible.ts';
import { readValue } from './read-value.ts';

const PROGRESS_FIELD = /^(status|progress|step|stage|label)$/i;
/** Two words, or an ellipsis, or a script that needs no spaces. Ids, type names and addresses have none of these. */
const READS_AS_WORDS = /\p{L}[,:]? [\p{L}\p{N}]|\p{L}(\.{3}|…)|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}]/u;
const MAX_READ = 200;

/** Whether a value that a node wrote to the stream has a line for the user to read, and not just data for the page. */
export function holdsProgressLine(value: unknown): boolean {
  let found = false;
  readValue(value, {
    string(text, field) {
      found ||= PROGRESS_FIELD.test(field) ? hasVisibleText(text) : READS_AS_WORDS.test(text.slice(0, MAX_READ));
    },
    message() {},
    object() {},
  });
  return found;
}
