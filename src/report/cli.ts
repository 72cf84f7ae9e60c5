#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { runCommand } from './command.ts';

// A large report keeps much and then makes much garbage. Left alone, V8 takes that garbage for long-lived too, and lets
// the heap grow to several times what is in use.
setFlagsFromString('--heap-growing-percent=40');
setFlagsFromString('--no-allocation-site-pretenuring');

// `first-text report | head` closes the pipe early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

process.exitCode = await runCommand(process.argv.slice(2));
