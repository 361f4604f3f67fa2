import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import {
  type BrokerIdentity,
  type BrokerOptions,
  CONTROL_VERSION,
  type ControlFile,
  LOG_FILE,
  type LogEntry,
} from '../../broker/control/protocol';
import { StartError } from '../../broker/start-error';
import { messageOf } from '../../jms/errors';
import { Mutex } from '../../system/mutex';
import { parseBrokerUrl } from '../broker-url';
import { type Connection, type ConnectionState, EMBEDDED_CONNECTION_ID } from '../connection';
import { currentMessaging } from '../current-messaging';
import { ConnectError } from '../endpoint';
import { type Disposable, Emitter } from '../events';
import { DEFAULT_REDELIVERY_LIMIT, type Messaging } from '../messaging/messaging';
import type { createOpenWireMessaging } from '../messaging/openwire';
import { createControlBrowsing } from './browsing';
import { Control, NOT_RUNNING } from './control';
import type { ControlSocket } from './control-socket';
import { deleteStore, readControlFile, setStoreAside, watchControlFile } from './data-folder';
import { createControlDebugging } from './debugging';
import { launchBroker } from './launch';
import { createControlManagement } from './management';

export interface EmbeddedOptions {
  dataFolder: string;
  /** The path of dist/cli.js. */
  cliPath: string;
}

export type StartOptions = Omit<BrokerOptions, 'dataFolder'>;

/** `other-version`: a broker runs, but all that this version can do with it is stop or restart it. */
export type BrokerPhase = 'stopped' | 'starting' | 'running' | 'stopping' | 'crashed' | 'other-version';

interface Attachment {
  file: ControlFile;
  socket: ControlSocket;
  identity: BrokerIdentity;
  messaging?: Messaging;
}

const HELLO_TIMEOUT_MS = 10_000;
const STOP_TIMEOUT_MS = 20_000;
/** How long another process may hold the store without answering: it is starting or stopping. */
const STORE_WAIT_MS = 10_000;
const SUCCESSOR_WAIT_MS = 30_000;

/** The embedded broker of one data folder. It does nothing until `attach` or `start` is called. */
export class EmbeddedConnection implements Connection {
  readonly id = EMBEDDED_CONNECTION_ID;
  readonly name = 'Embedded Broker';
  readonly readOnly = false;
  readonly redeliveryLimit = DEFAULT_REDELIVERY_LIMIT;
  readonly dataFolder: string;

  readonly control = new Control();
  readonly management = createControlManagement(this.control);
  readonly browsing = createControlBrowsing(this.control);
  readonly debugging = createControlDebugging(this.control);
  readonly messaging = currentMessaging('OpenWire', () => this.attachment?.messaging ?? NOT_RUNNING);

  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly crashed = new Emitter<string>();
  /** The broker ended without being asked to. The value is a sentence for the user. */
  readonly onDidCrash = this.crashed.event;

  private readonly cliPath: string;
  private status: { phase: BrokerPhase; problem?: string } = { phase: 'stopped' };
  private attachment: Attachment | undefined;
  private lastUrl = 'tcp://127.0.0.1:61616';
  private watcher: Disposable | undefined;
  /** Starts, stops and attachments happen one after another. */
  private readonly mutex = new Mutex();
  private disposed = false;

  constructor({ dataFolder, cliPath }: EmbeddedOptions) {
    this.dataFolder = path.resolve(dataFolder);
    this.cliPath = cliPath;
  }

  get phase(): BrokerPhase {
    return this.status.phase;
  }

  get state(): ConnectionState {
    const { phase, problem } = this.status;
    if (phase === 'running') return { status: 'connected' };
    return phase === 'starting' ? { status: 'connecting' } : { status: 'disconnected', problem };
  }

  /** Undefined unless the broker is running. */
  get identity(): BrokerIdentity | undefined {
    return this.phase === 'running' ? this.attachment?.identity : undefined;
  }

  get url(): string {
    return this.lastUrl;
  }

  /**
   * Attaches (connects to the control socket) if a broker is running, and returns whether it is usable. A broker that
   * starts later is attached to as well.
   */
  attach(): Promise<boolean> {
    return this.mutex.run(async () => {
      await this.find();
      return this.phase === 'running';
    });
  }

  /** Attaches to the running broker, or else starts one. Throws a `StartError`. */
  start(options: StartOptions): Promise<BrokerIdentity> {
    return this.mutex.run(() => this.findOrLaunch(options));
  }

  stop(): Promise<void> {
    return this.mutex.run(() => this.halt());
  }

  restart(options: StartOptions): Promise<BrokerIdentity> {
    return this.mutex.run(async () => {
      await this.halt();
      return this.findOrLaunch(options);
    });
  }

  /** Deletes everything stored. A broker that was running is started again. */
  reset(options: StartOptions): Promise<void> {
    return this.mutex.run(async () => {
      await this.find();
      const wasRunning = this.attachment !== undefined;
      await this.halt();
      await deleteStore(this.dataFolder);
      if (wasRunning) await this.findOrLaunch(options);
    });
  }

  /** After `store-refused`: keeps that store under another name, which it returns, and starts on an empty one. */
  startFresh(options: StartOptions): Promise<string> {
    return this.mutex.run(async () => {
      await this.halt();
      const kept = await setStoreAside(this.dataFolder);
      await this.findOrLaunch(options);
      return kept;
    });
  }

  /** Reports the latest entries and then each new one, of this broker and those after it. */
  followLog(listener: (entries: LogEntry[]) => void): Disposable {
    const parts = [
      this.control.on('log', ({ entries }) => listener(entries)),
      this.control.onEveryAttachment(async () => listener(await this.control.request('followLog', {}))),
    ];
    return { dispose: () => parts.forEach((part) => part.dispose()) };
  }

  /** Detaches from the broker and leaves it running. */
  dispose(): void {
    this.disposed = true;
    this.detach();
    this.watch(false);
  }

  private enter(phase: BrokerPhase, problem?: string): void {
    this.status = { phase, problem };
    this.changed.fire();
  }

  /** Watches for a broker to start. That is needed only while this window is not attached to one. */
  private watch(on: boolean): void {
    if (on && !this.disposed) {
      this.watcher ??= watchControlFile(this.dataFolder, () => void this.attach().catch(() => {}));
    } else {
      this.watcher?.dispose();
      this.watcher = undefined;
    }
  }

  private async find(): Promise<void> {
    if (this.attachment || this.disposed) return;
    this.watch(true);
    const file = await readControlFile(this.dataFolder);
    if (!file) return;
    // Loading these only now keeps them out of the extension's activation.
    const { ControlSocket } = await import('./control-socket');
    const openWire = await import('../messaging/openwire');
    // A control file whose socket refuses connections was left by a crash.
    const socket = await ControlSocket.open(file.socket, this.control.deliver).catch(() => undefined);
    if (!socket) return;
    try {
      const identity = await socket.request('hello', { token: file.token }, { timeoutMs: HELLO_TIMEOUT_MS });
      if (this.disposed) socket.close();
      else this.adopt({ file, socket, identity }, openWire.createOpenWireMessaging);
    } catch (error) {
      socket.close();
      // Any other failure is a broker that is stopping, or the successor of the one that wrote the file.
      if (!(error instanceof ConnectError && error.step === 'timeout')) return;
      const problem = `The broker of ${this.dataFolder} (process ${file.pid}) runs but does not answer. End that process.`;
      this.enter('stopped', problem);
      throw new StartError('other', problem);
    }
  }

  private adopt(attachment: Attachment, createMessaging: typeof createOpenWireMessaging): void {
    const { file, socket, identity } = attachment;
    this.attachment = attachment;
    this.watch(false);
    void socket.closed.then(() => this.mutex.run(() => this.noticeEnd(attachment))).catch(() => {});
    if (file.version !== CONTROL_VERSION) {
      return this.enter('other-version', 'Another version of JMS Workbench started this broker. Restart it to use it.');
    }
    const { addresses } = parseBrokerUrl(identity.openWireUrl);
    const endpoint = { protocol: 'openwire', addresses, login: identity.login } as const;
    attachment.messaging = createMessaging(endpoint, { redeliveryLimit: this.redeliveryLimit });
    this.lastUrl = identity.openWireUrl;
    this.status = { phase: 'running' };
    this.control.use(socket);
    this.changed.fire();
  }

  private detach(): void {
    const { attachment } = this;
    this.attachment = undefined;
    attachment?.socket.close();
    attachment?.messaging?.close().catch(() => {});
    this.control.use(undefined);
    this.watch(true);
  }

  /** Tells a stop from a crash: a broker that stops in good order removes its control file. */
  private async noticeEnd(attachment: Attachment): Promise<void> {
    if (this.attachment !== attachment) return;
    const left = await readControlFile(this.dataFolder);
    this.detach();
    if (left?.token !== attachment.file.token) {
      this.enter('stopped');
      return this.find();
    }
    if (left.succeeded && (await this.findSuccessor())) return;
    const problem = `The embedded broker ended unexpectedly. Its log is ${path.join(this.dataFolder, LOG_FILE)}.`;
    this.enter('crashed', problem);
    this.crashed.fire(problem);
    await this.find();
  }

  /** Waits for the replacement that a broker starts when the debugger crashes it. */
  private async findSuccessor(): Promise<boolean> {
    this.enter('starting');
    for (const deadline = Date.now() + SUCCESSOR_WAIT_MS; !this.attachment && !this.disposed; await this.find()) {
      if (Date.now() > deadline) return false;
      await delay(50);
    }
    return true;
  }

  private async findOrLaunch(options: StartOptions): Promise<BrokerIdentity> {
    await this.find();
    if (!this.attachment) {
      this.enter('starting');
      try {
        await this.launch(options);
      } catch (error) {
        this.enter('stopped', messageOf(error));
        throw error;
      }
    }
    if (!this.identity) throw new StartError('other', this.status.problem ?? NOT_RUNNING);
    return this.identity;
  }

  private async launch(options: StartOptions): Promise<void> {
    const deadline = Date.now() + STORE_WAIT_MS;
    for (;;) {
      const result = await launchBroker(this.cliPath, { ...options, dataFolder: this.dataFolder });
      // Even if our broker failed to start, another window may have started one at the same time.
      await this.find();
      if (this.attachment) return;
      if ('started' in result) throw new StartError('other', 'The broker ended as it started.');
      const { kind, message, freePort, portFlag } = result.problem;
      if (kind !== 'store-in-use' || Date.now() > deadline) throw new StartError(kind, message, freePort, portFlag);
      await delay(100 + Math.random() * 200);
      await this.find();
      if (this.attachment) return;
    }
  }

  private async halt(): Promise<void> {
    await this.find();
    const { attachment } = this;
    if (attachment) {
      this.enter('stopping');
      // The store survives a kill, so a broker that does not stop in time is killed.
      const timer = setTimeout(() => kill(attachment), STOP_TIMEOUT_MS);
      // The broker may exit before it replies, so wait for its socket to close instead.
      attachment.socket.request('stop', {}).catch(() => {});
      await attachment.socket.closed;
      clearTimeout(timer);
      this.detach();
    }
    this.enter('stopped');
  }
}

function kill({ identity, socket }: Attachment): void {
  try {
    process.kill(identity.pid, 'SIGKILL');
  } catch {
    socket.close();
  }
}
