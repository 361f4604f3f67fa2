import { ByteReader, malformed } from '../../../jms/bytes';
import { DestinationDoesNotExist, JmsError, type JmsErrorType, messageOf } from '../../../jms/errors';
import { limits, MiB } from '../../../jms/limits';
import { REPORTS_MARK } from '../../../jms/listeners';
import { formatProducerId } from '../../../jms/message';
import { formatValue } from '../../../jms/values';
import { decodeCommand, greeting, MAGIC, writeCommand } from '../../../wire/openwire/codec';
import {
  type Command,
  OLDEST_OPENWIRE_VERSION,
  OPENWIRE_VERSION,
  type OutgoingCommand,
  type Throwable,
} from '../../../wire/openwire/commands';
import { DISPATCH_BYTES, FrameSplitter, FrameTooLarge } from '../../../wire/openwire/frames';
import { isMessageType, type MessageStart, readMessageStart } from '../../../wire/openwire/messages';
import type { Broker, Consumer, Producer } from '../../core';
import type { Channel } from '../channel';
import type { Serving } from '../connector';
import { recognise } from '../detect';
import { Peer, type Protocol } from '../peer';
import type { Conversation } from './conversation';
import { handle } from './handlers';
import { OpenWireProbe } from './probe';
import { withinTransaction } from './transactions';

const INACTIVITY_MS = 30_000;
/** A frame's size, type and magic: enough bytes to tell a WireFormatInfo (the greeting) from anything else. */
const GREETING_START_BYTES = 13;
/** The limit on a WireFormatInfo. The newest clients send at most 64 options of 512 bytes. */
const GREETING_BYTES = 65_536;
const BEFORE_LOGIN_BYTES = MiB;
/** A send names its producer, destination and transaction first, in up to three strings. */
const SEND_START_BYTES = 4 * limits.stringBytes;

const FOREIGN_PACKAGES: Partial<Record<JmsErrorType, string>> = {
  SecurityException: 'java.lang',
  XAException: 'javax.transaction.xa',
  DestinationDoesNotExistException: 'org.apache.activemq',
};

export function serveOpenWire(serving: Serving, channel: Channel): void {
  const peer = new Peer(serving.log, channel, 'OpenWire');
  peer.start(new OpenWireConnection(serving, peer, `tcp://${channel.localAddress}:${channel.localPort}`));
}

/** The handshake, framing and replies of one OpenWire socket. `handlers.ts` does what the commands ask. */
class OpenWireConnection implements Protocol, Conversation {
  readonly broker: Broker;
  readonly peer: Peer;
  readonly consumers = new Map<string, Consumer>();
  readonly producers = new Map<string, Producer>();
  readonly windowed = new Set<string>();
  version: number;
  private readonly inactivityMs: number;
  private readonly maxFrameBytes: number;
  private readonly sharesPortWithCore: boolean;
  private readonly brokerUrl: string;
  private readonly probe = new OpenWireProbe((command) => this.write(command));
  private readonly frames = new FrameSplitter();
  /** The first bytes, until there are enough to check. */
  private start: Buffer | undefined = Buffer.alloc(0);
  private greeted = false;
  private jmsPackage = 'javax.jms';

  constructor({ broker, connector }: Serving, peer: Peer, brokerUrl: string) {
    this.broker = broker;
    this.peer = peer;
    this.brokerUrl = brokerUrl;
    peer.probe = this.probe;
    this.sharesPortWithCore = connector.protocols.includes('Core');
    this.version = connector.openWireVersion ?? OPENWIRE_VERSION;
    this.inactivityMs = connector.inactivityMs ?? INACTIVITY_MS;
    this.maxFrameBytes = connector.maxFrameBytes?.OpenWire ?? limits.frameBytes;
    // A client applies the greeting's limit to what it receives too, so a connector's lower one is not offered.
    this.write({
      ...greeting({ inactivityMs: this.inactivityMs, maxFrameBytes: DISPATCH_BYTES }),
      version: this.version,
    });
  }

  get midFrame(): boolean {
    return this.frames.midFrame;
  }

  write(command: OutgoingCommand): void {
    writeCommand(this.peer.writer, command, this.version);
  }

  push(chunk: Buffer): void {
    this.frames.push(chunk);
    if (this.start) this.checkStart(Buffer.concat([this.start, chunk.subarray(0, 16)]));
  }

  handleNext(): boolean {
    const frame = this.start ? undefined : this.nextFrame();
    const command = frame && decodeCommand(frame, this.version);
    if (command?.command === 'WireFormatInfo') this.negotiate(command);
    else if (command) this.serve(command);
    return frame !== undefined;
  }

  private nextFrame(): ByteReader | undefined {
    const { connection } = this.peer;
    this.frames.maxBytes = connection || !this.broker.needsLogin ? this.maxFrameBytes : BEFORE_LOGIN_BYTES;
    try {
      return this.frames.nextReader();
    } catch (error) {
      if (!connection || !(error instanceof FrameTooLarge)) throw error;
      const send = startOfSend(error);
      if (!send) return undefined;
      this.frames.skip(error);
      this.refuseTooLarge(send, error);
      return this.nextFrame();
    }
  }

  /** Answers an oversized send with an error. Closing the socket would make a failover client resend it for ever. */
  private refuseTooLarge(send: MessageStart, error: FrameTooLarge): void {
    const { producerId } = send;
    if (producerId && !send.responseRequired && this.windowed.has(formatProducerId(producerId))) {
      this.write({ command: 'ProducerAck', producerId, size: error.size + 1024 });
    }
    this.peer.connection?.noteRefusal({ destination: send.destination, messageId: undefined, cause: error.message });
    const refuse = (): void => this.refuse({ ...send, command: 'Message' }, error);
    withinTransaction(this, send, refuse, () => {
      throw error;
    });
  }

  private checkStart(start: Buffer): void {
    this.start = start;
    const other = recognise(start);
    if (other === 'Core' && this.sharesPortWithCore)
      throw malformed("it is Artemis's client, but was silent for so long that it was greeted in OpenWire");
    if (other && other !== 'OpenWire') throw malformed(`it sent ${other}, and this port speaks OpenWire`);
    if (start.length >= 4 && start.readUInt32BE(0) > GREETING_BYTES) {
      throw malformed(
        `it did not begin with an OpenWire greeting, but announced a frame of ${start.readUInt32BE(0)} bytes`,
      );
    }
    if (start.length < GREETING_START_BYTES) return;
    if (start[4] !== 1 || !start.subarray(5, GREETING_START_BYTES).equals(MAGIC)) {
      throw malformed('it did not begin with an OpenWire greeting');
    }
    this.start = undefined;
  }

  private negotiate({ version, options }: Command<'WireFormatInfo'>): void {
    if (this.greeted) return;
    this.greeted = true;
    if (version < OLDEST_OPENWIRE_VERSION) {
      throw malformed(
        `it speaks OpenWire version ${version}; this broker needs ${OLDEST_OPENWIRE_VERSION} or later, as ActiveMQ's Java client speaks from 5.8 on`,
      );
    }
    this.version = Math.min(version, this.version);
    const option = (name: string): string => formatValue(options.get(name) ?? { type: 'null' });
    if (parseInt(option('ProviderVersion')) >= 6) this.jmsPackage = 'jakarta.jms';
    const inactivityMs = Math.min(this.inactivityMs, Number(option('MaxInactivityDuration')));
    if (inactivityMs > 0) {
      this.peer.keepAlive(inactivityMs / 3, () => this.write({ command: 'KeepAliveInfo' }));
      this.peer.expectInput(inactivityMs);
    }
    this.peer.handshakeDone();
    this.write({
      command: 'BrokerInfo',
      brokerId: this.broker.id,
      brokerUrl: this.brokerUrl,
      brokerName: this.broker.name,
      networkProperties: REPORTS_MARK,
    });
  }

  private serve(command: Command): void {
    this.probe.notice(command);
    const { commandId: correlationId, responseRequired } = command;
    if (command.command === 'KeepAliveInfo') {
      if (responseRequired) this.write({ command: 'KeepAliveInfo' });
      return;
    }
    const reply = (result?: Error | OutgoingCommand<'IntegerResponse' | 'DataArrayResponse'>): void => {
      if (result instanceof Error) {
        this.noteRefusedSend(command, result);
        this.refuse(command, result);
      } else if (responseRequired) {
        this.write({ ...(result ?? { command: 'Response' }), correlationId });
      }
    };
    try {
      handle(this, command, reply);
    } catch (error) {
      reply(error as Error);
    }
  }

  /** A refused producer counts too, since many clients open one for each send. */
  private noteRefusedSend(command: Command, { message: cause }: Error): void {
    const { connection } = this.peer;
    if (command.command === 'Message')
      connection?.noteRefusal({ destination: command.message.destination, messageId: command.message.id, cause });
    else if (command.command === 'ProducerInfo')
      connection?.noteRefusal({ destination: command.destination ?? undefined, messageId: undefined, cause });
  }

  private refuse(command: Pick<Command, 'command' | 'commandId' | 'responseRequired'>, error: Error): void {
    const exception = this.toThrowable(error);
    this.peer.refused(command.command === 'Unsupported' ? 'command' : command.command, error);
    if (command.responseRequired)
      this.write({ command: 'ExceptionResponse', correlationId: command.commandId, exception });
    else this.write({ command: 'ConnectionError', exception });
    // As with ActiveMQ, a refused login ends the connection, and a missing right does not.
    if (error instanceof JmsError && error.type === 'SecurityException' && !this.peer.connection) this.peer.end();
  }

  /** The client looks the class up by name, and its JMS package depends on its version. */
  private toThrowable(error: Error): Throwable {
    const type = error instanceof JmsError ? error.type : 'JMSException';
    const message = error instanceof DestinationDoesNotExist ? error.destination : messageOf(error);
    return { className: `${FOREIGN_PACKAGES[type] ?? this.jmsPackage}.${type}`, message };
  }
}

/** Undefined while too little of the frame has arrived to answer it. Throws `error` if the frame is not a send. */
function startOfSend(error: FrameTooLarge): MessageStart | undefined {
  const { start } = error;
  if (start.length === 0) return undefined;
  if (!isMessageType(start[0]!)) throw error;
  try {
    return readMessageStart(new ByteReader(start, 1));
  } catch {
    if (start.length < SEND_START_BYTES) return undefined;
    throw error;
  }
}
