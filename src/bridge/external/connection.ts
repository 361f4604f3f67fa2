import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../jms/errors';
import { parseBrokerUrl } from '../broker-url';
import type { Browsing } from '../browsing/browsing';
import { createBrowsingOverMessaging } from '../browsing/over-messaging';
import type { Connection, ConnectionState } from '../connection';
import { currentMessaging } from '../current-messaging';
import { type CallOptions, ConnectError, isLoginRefusal } from '../endpoint';
import { Emitter } from '../events';
import type { ReachedBroker } from '../management/choose-source';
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

/** The state of a connection from a connect to its disconnect, across any reconnects. */
interface Run {
  ending: AbortController;
  /** Settles when the first attempt to connect does. */
  connected: Promise<void>;
  /** An idle socket, kept open to detect that the broker has gone. */
  probe?: Probe;
  /** One for each connect or reconnect. Sessions have sockets of their own, which may outlive the probe's. */
  messagings: Messaging[];
}

export interface ExternalOptions {
  /** By default the id is derived from the name. */
  id?: string;
  /** Awaited when the broker or Jolokia has refused a login, before the failure is reported. It gets that password only. */
  onLoginRefused?: (refused: Passwords) => Promise<void>;
}

/** A broker that somebody else runs. It does nothing until `connect` is called. */
export class ExternalConnection implements Connection {
  readonly id: string;
  readonly url: string;
  /** We never dead-letter a message on an external broker. */
  readonly redeliveryLimit = undefined;
  readonly messaging: Messaging;
  readonly management: ExternalManagement;
  readonly browsing: Browsing;

  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly queueBrowsing: ReturnType<typeof createBrowsingOverMessaging>;
  /** Shared with the parts, so it is changed in place. */
  private readonly reasons: ReturnType<typeof reasonsFor>;
  private current: ConnectionState = { status: 'disconnected' };
  private run: Run | undefined;

  constructor(
    private currentProfile: Profile,
    private readonly passwords: (profile: Profile) => Promise<Passwords>,
    private readonly options: ExternalOptions = {},
  ) {
    const { url, protocol } = parseBrokerUrl(currentProfile.url);
    this.id = options.id ?? `external:${currentProfile.name}`;
    this.url = url;

    this.reasons = reasonsFor(currentProfile);
    const management = (this.management = new ExternalManagement(this.reasons));
    management.onDidChange(() => this.changed.fire());
    const exists = management.exists.bind(management);
    const unguarded = currentMessaging(
      protocol === 'stomp' ? 'STOMP' : 'OpenWire',
      () => (this.current.status === 'connected' && this.run?.messagings.at(-1)) || this.reasons.down,
    );
    this.messaging = guarded(unguarded, { readOnly: () => this.reasons.readOnly, exists });
    this.queueBrowsing = createBrowsingOverMessaging(unguarded, { exists, count: management.pending.bind(management) });
    this.browsing = withDurableBacklogs(this.queueBrowsing, () => management.jolokia);
  }

  get profile(): Profile {
    return this.currentProfile;
  }

  get name(): string {
    return this.profile.name;
  }

  get readOnly(): boolean {
    return this.profile.readOnly ?? false;
  }

  get state(): ConnectionState {
    return this.current;
  }

  /** The broker's product and version, while it is connected. */
  get server(): ServerInfo | undefined {
    return this.run?.probe?.server;
  }

  get lacksAdvisories(): boolean {
    return this.server?.product === 'ActiveMQ Artemis';
  }

  /**
   * Fails with a `ConnectError` if the first attempt does, and then stays disconnected unless told to `keepTrying`.
   * Once it has connected, it reconnects by itself. No session or transaction is carried across that.
   */
  async connect({ signal, keepTrying = false }: { keepTrying?: boolean } & CallOptions = {}): Promise<void> {
    if (this.current.status === 'connected') return;
    // A call during a back-off retries at once, and keeps retrying afterwards.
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

  /** Changes the settings that affect neither the address nor the login, so sessions and listeners stay open. */
  update({ name, readOnly, jolokia }: Pick<Profile, 'name' | 'readOnly' | 'jolokia'>): void {
    this.currentProfile = { ...this.profile, name, readOnly, jolokia };
    Object.assign(this.reasons, reasonsFor(this.profile));
    this.changed.fire();
  }

  /** Chooses the source of counts again, after Jolokia's URL or login has changed. */
  async reattachManagement(): Promise<void> {
    const { run } = this;
    const passwords = await this.passwords(this.profile);
    const { jolokia } = await endpointsOf(this.profile, passwords);
    if (!run?.probe || this.run !== run) return;
    await this.attachManagement(
      { messaging: run.messagings.at(-1)!, server: run.probe.server, jolokia },
      passwords,
      {},
    );
    this.changed.fire();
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
    const { profile } = this;
    const passwords = await this.passwords(profile);
    const { endpoint, jolokia } = await endpointsOf(profile, passwords);
    const opened = await probe(endpoint, { signal: run.ending.signal }).catch(async (error: unknown) => {
      if (isLoginRefusal(error)) await this.options.onLoginRefused?.({ password: passwords.password });
      throw error;
    });
    const lost = new AbortController();
    const signal = anyOf(run.ending.signal, lost.signal);
    opened.onDidLose((error) => lost.abort(error));
    try {
      signal.throwIfAborted();
      const { server, address } = opened;
      // A failover URL has several brokers, and counts and messages must come from the same one.
      const pinned = { ...endpoint, addresses: [address] };
      const messaging =
        endpoint.protocol === 'stomp' ? createStompMessaging(pinned, server) : createOpenWireMessaging(pinned);
      run.messagings.push(messaging);
      await this.attachManagement({ messaging, server, jolokia }, passwords, { signal });
      signal.throwIfAborted();
    } catch (error) {
      await opened.close();
      throw error;
    }
    run.probe = opened;
    opened.onDidLose((error) => void this.recover(run, error, true));
    this.enter({ status: 'connected' });
    // Jolokia may have been edited meanwhile.
    if (JSON.stringify(profile.jolokia) !== JSON.stringify(this.profile.jolokia))
      this.reattachManagement().catch(() => {});
  }

  private attachManagement(broker: ReachedBroker, { jolokiaPassword }: Passwords, options: CallOptions): Promise<void> {
    const onJolokiaRefused = (): Promise<void> | undefined => this.options.onLoginRefused?.({ jolokiaPassword });
    return this.management.attach({ ...broker, onJolokiaRefused }, options);
  }

  private async recover(run: Run, failure: unknown, keepTrying: boolean): Promise<void> {
    for (let wait = FIRST_RETRY_MS; this.run === run; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
      const problem = messageOf(failure);
      if (!keepTrying || !isRetryable(failure)) return this.end({ status: 'disconnected', problem });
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

/** The reasons that the connection's parts give when they refuse a call. */
function reasonsFor({ name, readOnly }: Profile): { down: string; readOnly: string | undefined } {
  return {
    down: `${name} is not connected.`,
    readOnly: readOnly ? `${name} is read-only. Edit the connection to change that.` : undefined,
  };
}

/** Waiting fixes neither a login nor a certificate, and repeating a login could lock the account. */
function isRetryable(error: unknown): boolean {
  return !(error instanceof ConnectError) || (error.step !== 'login' && error.step !== 'certificate');
}
