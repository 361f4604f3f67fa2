import { malformed } from '../../../jms/bytes';
import { limits, MiB } from '../../../jms/limits';
import { REPORTS_MARK } from '../../../jms/listeners';
import { BoundedMap } from '../../../system/bounded-map';
import { randomHex } from '../../../system/random';
import { CORE_CONNECTION_PREFIX, MessageIds } from '../../../wire/artemis/message-ids';
import { checkLength } from '../../../wire/artemis/messages';
import {
  Channel as CoreChannel,
  CORE_MAGIC,
  CORE_VERSION,
  decodePacket,
  type Fields,
  OLDEST_CORE_VERSION,
  type Packet,
  type PacketName,
  type UnsupportedPacket,
  writePacket,
} from '../../../wire/artemis/packets';
import { FrameSplitter } from '../../../wire/openwire/frames';
import { ARTEMIS_DEFAULTS } from '../../config/artemis-policies';
import type { Broker } from '../../core';
import type { Channel } from '../channel';
import type { Serving } from '../connector';
import { recognise } from '../detect';
import { Peer, type Protocol } from '../peer';
import type { Conversation, Shared } from './conversation';
import { codeOf, unsupported } from './errors';
import { Queues } from './queues';
import { CoreSession } from './session';
import { MAX_EMPTY_BRANCHES } from './xa';

const BEFORE_LOGIN_BYTES = MiB;

const SHARED = new WeakMap<Broker, Shared>();

function sharedBy(broker: Broker): Shared {
  if (!SHARED.has(broker)) {
    const ids = new MessageIds(broker.aliases);
    SHARED.set(broker, {
      ids,
      sessionOwners: new Map(),
      emptyBranches: new BoundedMap(MAX_EMPTY_BRANCHES),
      branchTimers: new Map(),
    });
  }
  return SHARED.get(broker)!;
}

export function serveCore(serving: Serving, channel: Channel): void {
  const peer = new Peer(serving.log, channel, 'Core');
  const connection = new CoreConnection(serving, peer);
  peer.start(connection);
  channel.once('close', () => connection.forgetSessions());
}

/** The handshake, framing and login of one socket that speaks Artemis Core. Each session has a channel of its own. */
class CoreConnection implements Protocol {
  private readonly broker: Broker;
  private readonly peer: Peer;
  private readonly shared: Shared;
  private readonly maxFrameBytes: number;
  private readonly frames = new FrameSplitter();
  private readonly sessions = new Map<number, CoreSession>();
  /** How much of the magic has arrived. */
  private magicBytes = 0;
  private watchesSilence = false;
  /** The version that the client stated in its handshake. After a reconnect, its sessions state the server's instead. */
  private clientVersion = Infinity;
  /** Set from the first session until the last one closes. */
  private open: { conversation: Conversation; userName: string | null; password: string | null } | undefined;

  constructor({ broker, connector }: Serving, peer: Peer) {
    this.broker = broker;
    this.peer = peer;
    this.shared = sharedBy(broker);
    this.maxFrameBytes = connector.maxFrameBytes?.Core ?? limits.frameBytes;
  }

  get midFrame(): boolean {
    return this.frames.midFrame;
  }

  push(chunk: Buffer): void {
    const missing = CORE_MAGIC.length - this.magicBytes;
    if (missing === 0) return this.frames.push(chunk);
    const start = chunk.subarray(0, missing);
    if (!start.equals(CORE_MAGIC.subarray(this.magicBytes, (this.magicBytes += start.length))))
      throw malformed(`it sent ${recognise(chunk) ?? 'an unknown protocol'}, and this port speaks Artemis Core`);
    if (chunk.length > missing) this.frames.push(chunk.subarray(missing));
  }

  handleNext(): boolean {
    this.frames.maxBytes = this.open || !this.broker.needsLogin ? this.maxFrameBytes : BEFORE_LOGIN_BYTES;
    const frame = this.frames.nextReader();
    if (!frame) return false;
    const size = frame.remaining + 4;
    const packet = decodePacket(frame);
    if (packet.channel < CoreChannel.firstSession) {
      this.handle(packet);
    } else {
      // Credits can still arrive for a session that has closed.
      this.sessions.get(packet.channel)?.handle(packet, size);
      if (packet.name === 'Close') this.forgetSession(packet.channel);
    }
    return true;
  }

  private write<Name extends PacketName>(channel: number, name: Name, fields: Fields<Name>): number {
    return writePacket(this.peer.writer, channel, name, fields);
  }

  private handle(packet: Packet | UnsupportedPacket): void {
    const { channel } = packet;
    switch (packet.name) {
      case 'Ping':
        this.write(channel, 'Ping', packet.fields);
        if (packet.fields.timeToLiveMs > 0 && !this.watchesSilence) this.peer.expectInput(packet.fields.timeToLiveMs);
        this.watchesSilence ||= packet.fields.timeToLiveMs > 0;
        return;
      case 'SubscribeTopology':
        return this.greet(packet.fields);
      case 'CheckFailover':
        return void this.write(channel, 'CheckFailoverReply', { ok: true });
      case 'Reattach':
        // The client can be back before we have noticed that its old socket is dead. It then makes its sessions anew.
        this.shared.sessionOwners.get(packet.fields.name)?.('it reconnected on another socket');
        return void this.write(channel, 'ReattachReply', { lastConfirmed: -1, reattached: false });
      case 'CreateSession':
      case 'CreateSessionV2':
        try {
          this.createSession({ ...packet.fields, version: Math.min(packet.fields.version, this.clientVersion) });
          this.write(channel, 'CreateSessionReply', { version: CORE_VERSION });
        } catch (error) {
          this.peer.refused('session', error as Error);
          this.write(channel, 'Exception', {
            code: codeOf(error as Error),
            text: (error as Error).message,
            correlationId: -1,
          });
        }
        return;
      default: {
        const what = packet.name === 'Unsupported' ? `a packet of type ${packet.fields.type}` : packet.name;
        throw malformed(`it sent ${what} on channel ${channel}, as only a cluster or a client before 2.18 does`);
      }
    }
  }

  private greet({ isCluster, version }: Fields<'SubscribeTopology'>): void {
    if (isCluster) throw unsupported('clusters');
    checkVersion(version);
    this.clientVersion = version;
    this.peer.handshakeDone();
    // With no connector, the topology stands for the address that the client has dialled.
    this.write(CoreChannel.ping, 'Topology', {
      exit: false,
      // The Spring add-on knows this broker by the mark.
      nodeId: `${REPORTS_MARK}-${this.broker.id}`,
      eventId: this.broker.clock.now(),
      hasPrimary: false,
      hasBackup: false,
      last: true,
      backupGroup: null,
      scaleDownGroup: null,
      version: CORE_VERSION,
    });
  }

  private createSession(settings: Fields<'CreateSession'>): void {
    const { name, sessionChannel: channel, userName, password } = settings;
    checkVersion(settings.version);
    if (channel < CoreChannel.firstSession || this.sessions.has(channel))
      throw malformed(`Channel ${channel} is not free for a session.`);
    this.open ??= { conversation: this.connect(userName && checkLength(userName), password), userName, password };
    if (this.open.userName !== userName || this.open.password !== password)
      throw unsupported('sessions with different logins on one connection');
    this.peer.handshakeDone();
    const { peer } = this;
    this.sessions.set(
      channel,
      new CoreSession(this.open.conversation, settings, (packet, fields) =>
        writePacket(peer.writer, channel, packet, fields),
      ),
    );
    this.shared.sessionOwners.set(name, this.drop);
  }

  private connect(userName: string | null, password: string | null): Conversation {
    const { broker, peer, shared } = this;
    // A client names itself later, if at all.
    const connectionId = CORE_CONNECTION_PREFIX + randomHex(16);
    const credentials = { connectionId, clientId: connectionId, userName, password, faultTolerant: false };
    const connection = (peer.connection = broker.connect({ ...credentials, defaults: ARTEMIS_DEFAULTS }, peer));
    const queues = new Queues(broker, connection, shared.ids);
    return {
      broker,
      peer,
      connection,
      shared,
      queues,
      maxBodyBytes: this.maxFrameBytes,
      chunkBytes: 0,
      transactionCount: 0,
    };
  }

  private readonly drop = (cause: string): void => {
    this.peer.connection?.close('unknown', cause);
    this.peer.cut(cause);
  };

  /** A client says no goodbye. It closes its sessions, and then the socket. */
  private forgetSession(channel: number): void {
    const session = this.sessions.get(channel);
    if (!session) return;
    this.shared.sessionOwners.delete(session.name);
    this.sessions.delete(channel);
    if (this.sessions.size > 0) return;
    this.peer.connection?.close('none');
    this.peer.connection = this.open = undefined;
  }

  forgetSessions(): void {
    for (const { name } of this.sessions.values()) this.shared.sessionOwners.delete(name);
  }
}

function checkVersion(version: number): void {
  if (version < OLDEST_CORE_VERSION)
    throw unsupported(`version ${version} of Artemis Core; it needs a client from 2.18 on`);
}
