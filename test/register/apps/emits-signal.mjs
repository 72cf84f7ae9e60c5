// It emits a signal to run its own listeners, as shutdown code and tests do, while a request is open.
import { startAsking } from './ask.mjs';

await startAsking();
process.emit('SIGINT', 'SIGINT');
process.on('SIGTERM', () => console.log('closing'));
process.emit('SIGTERM');
setTimeout(() => console.log('closed'), 50);
