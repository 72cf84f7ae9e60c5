/// <reference lib="es2024.sharedmemory" />
import { randomUUID } from 'node:crypto';
import { clearTimeout, setImmediate, setTimeout } from 'node:timers';
import { BroadcastChannel, getEnvironmentData, setEnvironmentData, Worker } from 'node:worker_threads';
import { SCOPE_NAME, VERSION } from '../../attributes.ts';
import { isInBeforeExit } from '../before-exit.ts';
import { load, loadApi } from '../load.ts';
import { sayFailure } from '../say-once.ts';
import { sdkDefaults } from '../sdk/environment.ts';
import { type Address, hasUnsent, type Message, STATE, sharedIntegers, type ThreadData } from './messages.ts';

const ADDRESS = `${SCOPE_NAME}@${VERSION}/export-thread`;
const LISTENING_WAIT_MS = 1000;

/**
 * This thread's way to the export thread, which sends even while this one is busy or blocked in `exit`. The first thread
 * to load `register` starts it. That thread's workers share it, so what they finished outlives them.
 */
export class Outbox {
  /** Called in the thread that started the export thread, when `hasUnsent` may have changed. */
  onUnsentChange: (() => void) | undefined;
  private readonly address: Address;
  private readonly thread: Worker | undefined;
  private hasWarnedOfDrops = false;

  constructor() {
    const inherited = getEnvironmentData(ADDRESS) as Address | undefined;
    this.address = inherited ?? { state: sharedIntegers(Object.keys(STATE).length), channelName: randomUUID() };
    if (inherited) return;
    this.thread = this.startThread();
    setEnvironmentData(ADDRESS, this.address);
  }

  get hasUnsent(): boolean {
    return hasUnsent(this.address.state);
  }

  /** Drops the message where `limit` of its kind are unsent, so that memory stays bounded. */
  send(message: Message, limit: number): void {
    const { state } = this.address;
    const counter = message.type === 'span' ? STATE.unsentSpans : STATE.unsentMeasurements;
    if (Atomics.add(state, counter, 1) < limit && this.post(message)) return;
    Atomics.sub(state, counter, 1);
    if (!this.hasWarnedOfDrops) loadApi().diag.warn(`${SCOPE_NAME}: the export queue is full, and drops what is new`);
    this.hasWarnedOfDrops = true;
  }

  /** Rejects if the exports have not ended in time. */
  async flush(timeoutMs: number): Promise<void> {
    const done = this.requestFlush();
    if (!done) return;
    // Node does not stay alive for `waitAsync`.
    const keepAlive = setTimeout(() => Atomics.notify(done, 0), timeoutMs);
    await Atomics.waitAsync(done, 0, 0).value;
    clearTimeout(keepAlive);
    if (!Atomics.load(done, 0)) throw new Error(`The export did not end within ${timeoutMs} ms`);
  }

  /** For a thread that is ending. It waits only if the export thread ends with it. */
  flushBlocking(timeoutMs: number): void {
    const done = this.thread && this.requestFlush();
    if (done) Atomics.wait(done, 0, 0, timeoutMs);
  }

  private requestFlush(): Int32Array | undefined {
    const done = sharedIntegers(1);
    return this.hasUnsent && this.post({ type: 'flush', done }) ? done : undefined;
  }

  private post(message: Message): boolean {
    try {
      if (this.thread) this.thread.postMessage(message);
      else this.broadcast(message);
      return true;
    } catch {
      // An attribute that cannot be copied, such as a function, must not throw into the application.
      return false;
    }
  }

  private broadcast(message: Message): void {
    const { state, channelName } = this.address;
    // A broadcast that nobody hears is lost. Only a worker that is quicker to start than the export thread waits here.
    if (!Atomics.load(state, STATE.hasStopped)) Atomics.wait(state, STATE.isListening, 0, LISTENING_WAIT_MS);
    // A channel that stayed open would collect the messages of every other worker.
    const channel = new BroadcastChannel(channelName);
    channel.unref();
    try {
      channel.postMessage(message);
    } finally {
      // Closing counts as work for the event loop.
      if (isInBeforeExit()) setImmediate(() => channel.close()).unref();
      else channel.close();
    }
  }

  private startThread(): Worker {
    const workerData: ThreadData = { ...this.address, argv: process.argv };
    const thread = new Worker(load.resolve('./register-thread.js'), {
      workerData,
      // The application's preloaded files, `register` among them, are not for this thread.
      execArgv: [],
      env: { ...process.env, ...sdkDefaults(), NODE_OPTIONS: '', OTEL_LOGS_EXPORTER: 'none' },
      // Otherwise Node pipes them into the application's streams.
      stdout: true,
      stderr: true,
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    thread.on('message', () => this.onUnsentChange?.());
    thread.on('error', sayFailure);
    thread.on('exit', () => {
      Atomics.store(this.address.state, STATE.hasStopped, 1);
      this.onUnsentChange?.();
    });
    thread.unref();
    return thread;
  }
}
