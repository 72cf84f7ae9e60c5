import type { Fields } from '../../../fields.ts';
import { type MessageSink, Transcript } from '../../../record/text/transcript.ts';
import { readMessage } from './read-message.ts';

const NO_CLOCK = { now: (): number => 0 };

export interface MessageText {
  /** Without reasoning or commentary. */
  answer: string;
  /** The tool calls' arguments, as JSON. */
  args: string;
  calledTool: boolean;
}

export function messageText(message: Fields): MessageText {
  const { sink, finish } = textCollector();
  readMessage(message, sink);
  return finish();
}

/** Adds up what is read into `sink`, whole or piece by piece. */
export function textCollector(): { sink: MessageSink; finish(): MessageText } {
  const found = { answer: '', args: '', calledTool: false };
  const transcript = new Transcript(NO_CLOCK);
  transcript.listener = (part, text) => {
    if (part === 'text') found.answer += text;
    else if (part === 'arguments') found.args += text;
  };
  const finish = (): MessageText => {
    transcript.end();
    found.calledTool = transcript.calledTool;
    return found;
  };
  return { sink: transcript, finish };
}
