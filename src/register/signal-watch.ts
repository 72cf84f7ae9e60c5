import { constants } from 'node:os';
import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers';
import { isInBeforeExit } from './before-exit.ts';

/** The signals by which a process is asked to end. On Windows a process cannot send itself SIGHUP. */
const SIGNALS: NodeJS.Signals[] =
  process.platform === 'win32' ? ['SIGINT', 'SIGTERM'] : ['SIGINT', 'SIGTERM', 'SIGHUP'];
const QUICK_TURN_MS = 1;

/**
 * Sends what is left before a signal ends the process. A listener changes a signal: it then waits for busy code, and
 * libraries that count listeners leave the exit to us. So we listen only while there is something to send and the
 * application has no listener of its own. One that it has ends in `exit` or `process.kill`, and we see both.
 */
export class SignalWatch {
  private readonly hasWork: () => boolean;
  private readonly sendRest: () => void;
  private readonly kill: typeof process.kill = process.kill.bind(process);
  private isReleasing = false;
  private isEnding = false;

  constructor(hasWork: () => boolean, sendRest: () => void) {
    this.hasWork = hasWork;
    this.sendRest = sendRest;

    const onListenersChange = (event: string | symbol, listener: unknown): void => {
      if (listener !== this.onSignal && SIGNALS.some((signal) => signal === event))
        process.nextTick(() => this.listen());
    };
    process.on('newListener', onListenersChange);
    process.on('removeListener', onListenersChange);

    // A signal that a process sends to itself ends it before the call returns.
    process.kill = (pid, signal = 'SIGTERM') => {
      const named = SIGNALS.find((name) => signal === name || signal === constants.signals[name]);
      const isEnding = pid === process.pid && named !== undefined && !this.isHandledByApplication(named);
      return isEnding ? this.endBy(named) : this.kill(pid, signal);
    };
  }

  /** To be called whenever `hasWork` may have changed. */
  update(): void {
    this.listen();
    if (!this.isReleasing && !isInBeforeExit()) this.releaseIfIdle();
  }

  /** Node gives a real signal's number too. One that the application only emits ends no process. */
  private readonly onSignal = (signal: NodeJS.Signals, number?: unknown): void => {
    if (typeof number === 'number') this.endBy(signal);
  };

  private endBy(signal: NodeJS.Signals): true {
    // With no listener, a second signal ends the wait.
    this.release();
    this.isEnding = true;
    this.sendRest();
    // A container's first process survives the signal.
    this.isEnding = false;
    return this.kill(process.pid, signal);
  }

  private isHandledByApplication(signal: NodeJS.Signals): boolean {
    return process.listeners(signal).some((listener) => listener !== this.onSignal);
  }

  private listen(): void {
    if (this.isEnding) return;
    for (const signal of SIGNALS) {
      if (this.isHandledByApplication(signal)) process.off(signal, this.onSignal);
      else if (process.listenerCount(signal) === 0 && this.hasWork()) process.on(signal, this.onSignal);
    }
  }

  /**
   * Node forgets a signal that it has caught if the listener goes, or the process runs out of work, before the event
   * loop's next turn. So the loop gets a whole turn first, and another if that one was long enough to hide a signal.
   */
  private releaseIfIdle(): void {
    this.isReleasing = true;
    setImmediate(() => {
      const turnStart = performance.now();
      setImmediate(() => {
        this.isReleasing = false;
        if (this.hasWork()) return;
        if (performance.now() - turnStart > QUICK_TURN_MS) this.releaseIfIdle();
        else this.release();
      });
    });
  }

  private release(): void {
    for (const signal of SIGNALS) process.off(signal, this.onSignal);
  }
}
