#!/usr/bin/env node
import { runCommand } from './command.ts';
import { keepHeapSmall } from './heap.ts';

keepHeapSmall();

// `first-text report | head` closes the pipe early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

process.exitCode = await runCommand(process.argv.slice(2));
