import { FakeListChatModel } from '@langchain/core/utils/testing';

export async function ask(times = 1) {
  for (let turn = 0; turn < times; turn++) await new FakeListChatModel({ responses: ['Hi'] }).invoke('Hello?');
}

/** Leaves a request open, in the middle of its answer. */
export async function startAsking() {
  const stream = await new FakeListChatModel({ responses: ['Hi there'] }).stream('Hello?');
  await stream.next();
}
