// Makes one request of very many calls, and exits.
import { traceRequest } from 'first-text';
import { ask } from './ask.mjs';

await traceRequest('many', () => ask(Number(process.argv[2])));
process.exit();
