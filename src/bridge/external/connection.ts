import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../jms/errors';
import { parseBrokerUrl } from '../broker-url';
import type { Browsing } from '../browsing/browsing';
import { createBrowsingOverMessaging } from '../browsing/over-messaging';
import type { Connection, ConnectionState } from '../connection';
import { currentMessaging } from '../current-messaging';
import { type CallOptions, ConnectError } from '../endpoint';
import { Emitter } from '../events';
import { ExternalManagement } from '../management/external';
import { withDurableBacklogs } from '../management/jolokia/browsing';
import type { Messaging, Probe, ServerInfo } from '../messaging/messaging';
import { createOpenWireMessaging } from '../messaging/openwire';
import { probe } from '../messaging/probe';
import { createStompMessaging } from '../messaging/stomp';
import { anyOf, within } from '../messaging/waiting';
import { guarded } from './guarded-messaging';
import { endpointsOf, type Passwords, type Profile } from './profile';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;

/** From a connect to its disconnect, across any reconnects. */
interface Run {
  ending: AbortController;
  /** The first attempt. */
  connected: Promise<void>;
  /** Idle, and tells when the broker has gone. */
  probe?: Probe;
  /** One for each time it connected. Sessions have sockets of their own, which may outlive the probe's. */
  messagings: Messaging[];
}

/** A broker that somebody else runs. It does nothing until `connect` is called. */
export class ExternalConnection implements Connection {
  readonly id: string;
  readonly name: string;
  readonly url: string;
  readonly readOnly: boolean;
  /** A message that an external broker holds is never dead-lettered by us. */
  readonly redeliveryLimit = undefined;
  readonly messaging: Messaging;
  readonly management: ExternalManagement;
  readonly browsing: Browsing;

  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly queueBrowsing: ReturnType<typeof createBrowsingOverMessaging>;
  private current: ConnectionState = { status: 'disconnected' };
  private run: Run | undefined;

  constructor(
    readonly profile: Profile,
    private readonly passwords: () => Promise<Passwords>,
  ) {
    const { url, protocol } = parseBrokerUrl(profile.url);
    this.id = `external:${profile.name}`;
    this.name = profile.name;
    this.url = url;
    this.readOnly = profile.readOnly ?? false;

    const down = `${this.name} is not connected.`;
    const readOnly = this.readOnly ? `${this.name} is read-only. Edit the connection to change that.` : undefined;
    const management = (this.management = new ExternalManagement({ down, readOnly }));
    management.onDidChange(() => this.changed.fire());
    const exists = management.exists.bind(management);
    const unguarded = currentMessaging(
      protocol === 'stomp' ? 'STOMP' : 'OpenWire',
      () => (this.current.status === 'connected' && this.run?.messagings.at(-1)) || down,
    );
    this.messaging = guarded(unguarded, { readOnly, exists });
    this.queueBrowsing = createBrowsingOverMessaging(unguarded, { exists, count: management.pending.bind(management) });
    this.browsing = withDurableBacklogs(this.queueBrowsing, () => management.jolokia);
  }

  get state(): ConnectionState {
    return this.current;
  }

  /** Known while it is connected. */
  get server(): ServerInfo | undefined {
    return this.run?.probe?.server;
  }

  /**
   * Fails with a `ConnectError` if the first attempt does, and then stays disconnected unless told to `keepTrying`.
   * Once it has connected, it reconnects by itself. No session or transaction is carried across that.
   */
  async connect({ signal, keepTrying = false }: { keepTrying?: boolean } & CallOptions = {}): Promise<void> {
    if (this.current.status === 'connected') return;
    // Asking during a back-off means "try now", and goes on trying as before.
    const retrying = this.current.status === 'connecting' && this.current.problem !== undefined;
    if (retrying) void this.end({ status: 'connecting' });
    const run = this.run ?? this.begin(keepTrying || retrying);
    try {
      await within(run.connected, Infinity, signal);
    } catch (error) {
      if (signal?.aborted && this.run === run) await this.disconnect();
      throw error;
    }
  }

  /** Open sessions are lost, and the broker rolls them back. */
  disconnect(): Promise<void> {
    return this.end({ status: 'disconnected' });
  }

  async dispose(): Promise<void> {
    this.queueBrowsing.dispose();
    await this.disconnect();
  }

  private begin(keepTrying: boolean): Run {
    const run: Run = (this.run = { ending: new AbortController(), connected: Promise.resolve(), messagings: [] });
    run.connected = this.open(run).catch((error: unknown) => {
      void this.recover(run, error, keepTrying);
      throw error;
    });
    this.enter({ status: 'connecting' });
    return run;
  }

  private async open(run: Run): Promise<void> {
    const { endpoint, jolokia } = await endpointsOf(this.profile, await this.passwords());
    const opened = await probe(endpoint, { signal: run.ending.signal });
    const lost = new AbortController();
    const signal = anyOf(run.ending.signal, lost.signal);
    opened.onDidLose((error) => lost.abort(error));
    try {
      signal.throwIfAborted();
      const { server, address } = opened;
      // Of a failover URL's brokers, counts and messages must come from the same one.
      const pinned = { ...endpoint, addresses: [address] };
      const messaging =
        endpoint.protocol === 'stomp' ? createStompMessaging(pinned, server) : createOpenWireMessaging(pinned);
      run.messagings.push(messaging);
      await this.management.attach({ messaging, server, jolokia }, { signal });
      signal.throwIfAborted();
    } catch (error) {
      await opened.close();
      throw error;
    }
    run.probe = opened;
    opened.onDidLose((error) => void this.recover(run, error, true));
    this.enter({ status: 'connected' });
  }

  private async recover(run: Run, failure: unknown, keepTrying: boolean): Promise<void> {
    for (let wait = FIRST_RETRY_MS; this.run === run; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
      const problem = messageOf(failure);
      if (!keepTrying || !mayPass(failure)) return this.end({ status: 'disconnected', problem });
      run.probe = undefined;
      this.management.detach();
      this.enter({ status: 'connecting', problem });
      try {
        await delay(wait, undefined, { signal: run.ending.signal });
        return await this.open(run);
      } catch (error) {
        failure = error;
      }
    }
  }

  private async end(state: ConnectionState): Promise<void> {
    const { run } = this;
    this.run = undefined;
    run?.ending.abort();
    this.management.detach();
    this.enter(state);
    await Promise.all([run?.probe, ...(run?.messagings ?? [])].map(async (part) => part?.close()));
  }

  private enter(state: ConnectionState): void {
    this.current = state;
    this.changed.fire();
  }
}

/** Waiting mends neither a login nor a certificate, and repeating a login could lock the account. */
function mayPass(error: unknown): boolean {
  return !(error instanceof ConnectError) || (error.step !== 'login' && error.step !== 'certificate');
}
