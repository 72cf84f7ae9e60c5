import type { Fields } from '../../../fields.ts';
import { Transcript } from '../../../record/text/transcript.ts';
import { readMessage } from './read-message.ts';

const NO_CLOCK = { now: (): number => 0 };

export interface MessageText {
  /** Without reasoning or commentary. */
  answer: string;
  calledTool: boolean;
}

export function messageText(message: Fields): MessageText {
  let answer = '';
  const transcript = new Transcript(NO_CLOCK);
  transcript.listener = (part, text) => {
    if (part === 'text') answer += text;
  };
  readMessage(message, transcript);
  transcript.end();
  return { answer, calledTool: transcript.calledTool };
}
