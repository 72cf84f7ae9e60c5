// Asks a model from each file that it is given, as soon as that is loaded. Prints the CommonJS builds that were loaded.
import { createRequire } from 'node:module';

for (const file of process.argv.slice(2)) {
  const { FakeListChatModel } = await import(file);
  await new FakeListChatModel({ responses: ['Hi'] }).invoke('Hello?');
}
const loaded = Object.keys(createRequire(import.meta.url).cache);
console.log(loaded.filter((file) => file.endsWith('/runnables/base.cjs')).length);
