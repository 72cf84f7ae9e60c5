// The entry point `first-text/register`. It imports no peer package, because a failed import would stop the application.
import { isMainThread, parentPort } from 'node:worker_threads';
import { sayFailure } from './register/say-once.ts';
import { start } from './register/start.ts';
import { shared } from './shared-state.ts';

// Node runs `--require` files in its own thread for module hooks too. That is the one thread without a parent port.
const isApplicationThread = isMainThread || parentPort !== null;

if (isApplicationThread) {
  // Once, even where both the ESM and the CommonJS build of this file are loaded.
  shared('register', () => {
    try {
      start();
    } catch (error) {
      sayFailure(error);
    }
    return true;
  });
}
