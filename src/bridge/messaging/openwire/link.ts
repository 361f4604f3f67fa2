import type { Socket } from 'node:net';
import { JmsError, messageOf } from '../../../jms/errors';
import { limits, MiB } from '../../../jms/limits';
import { type Message, payloadSize } from '../../../jms/message';
import { OWN_CONNECTION_PREFIX } from '../../../jms/overview';
import { formatValue } from '../../../jms/values';
import { decodeCommand, encodeCommand, greeting, MAGIC } from '../../../wire/openwire/codec';
import {
  type Command,
  type ConsumerId,
  LastDelivered,
  OPENWIRE_VERSION,
  type OutgoingCommand,
} from '../../../wire/openwire/commands';
import { FrameSplitter } from '../../../wire/openwire/frames';
import { type Address, type CallOptions, ConnectError, type Endpoint } from '../../endpoint';
import { dial, formatAddress } from '../dial';
import { Inbox } from '../inbox';
import { Link } from '../link';
import type { Probe, ServerInfo } from '../messaging';
import { newConnectionId } from '../outgoing';
import { refusalOf, withRemedy } from '../refusals';
import { anyOf, answerTimeFor, timeouts } from '../waiting';

/** Null ends a browse or a pull. */
export type Dispatch = Message | null;

export interface Attachment {
  consumerId: ConsumerId;
  inbox: Inbox<Dispatch>;
}

type ConsumerFields = Omit<OutgoingCommand<'ConsumerInfo'>, 'command' | 'consumerId'>;

export const SESSION = 1;

export function whyTooLarge(bytes: number, maxFrameBytes: number): string | undefined {
  if (bytes <= maxFrameBytes) return undefined;
  const [size, limit] = [bytes, maxFrameBytes].map((each) => (each / MiB).toFixed(1));
  return `The message is ${size} MiB; the broker takes ${limit} MiB.`;
}

/** An OpenWire connection with its one session. */
export class OpenWireLink extends Link<Dispatch> implements Probe {
  readonly connectionId: string;
  readonly clientId: string;
  server: ServerInfo = { product: 'unknown', version: undefined };
  maxFrameBytes = Infinity;
  /** Called after each dispatch. */
  onDispatch: (() => void) | undefined;

  private readonly frames = new FrameSplitter();
  private greeted = false;
  private loggedIn = false;
  private lastCommandId = 0;
  private lastConsumer = 0;

  static open(
    endpoint: Endpoint,
    { clientId, signal, lifetime }: { clientId?: string; lifetime?: AbortSignal } & CallOptions,
  ): Promise<OpenWireLink> {
    return dial(endpoint, anyOf(signal, lifetime), async (socket, address) => {
      const link = new OpenWireLink(socket, address, lifetime, clientId);
      await link.logIn(endpoint.login);
      return link;
    });
  }

  private constructor(
    socket: Socket,
    address: Address,
    lifetime: AbortSignal | undefined,
    clientId: string | undefined,
  ) {
    super(socket, address, lifetime);
    // A client id of our own form is the connection id too, so its owner can recognise the ids of its messages.
    this.connectionId = clientId?.startsWith(OWN_CONNECTION_PREFIX) ? clientId : newConnectionId();
    this.clientId = clientId ?? this.connectionId;
    socket.on('data', (chunk: Buffer) => this.read(chunk));
  }

  /** Sends without waiting. A failure ends the link. */
  post(command: OutgoingCommand): void {
    if (this.isOpen) this.write(command, encodeCommand({ ...command, commandId: ++this.lastCommandId }));
  }

  /** Throws at once if nothing was sent; a rejection comes after the command has gone out. */
  request(command: OutgoingCommand, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    this.checkOpen();
    const commandId = ++this.lastCommandId;
    const frame = encodeCommand({ ...command, commandId, responseRequired: true });
    // Refuse an oversized frame here, because the broker would just drop the socket.
    const tooLarge = whyTooLarge(frame.length - 4, this.maxFrameBytes);
    if (tooLarge) throw new JmsError('ResourceAllocationException', tooLarge);
    this.write(command, frame);
    return this.answerTo(commandId, answerTimeFor(frame.length), signal);
  }

  async attach(fields: ConsumerFields, signal?: AbortSignal): Promise<Attachment> {
    const { name = '' } = fields.destination ?? {};
    if (this.server.product === 'ActiveMQ Artemis' && /[^.,]>|>[^.,]/.test(name)) {
      const text = `Artemis takes the > in "${name}" for a wildcard, and would create and read another destination.`;
      throw new JmsError('InvalidDestinationException', text);
    }
    const consumerId = { connectionId: this.connectionId, sessionId: SESSION, value: ++this.lastConsumer };
    const inbox = new Inbox<Dispatch>((message) => (message ? payloadSize(message) : 0));
    // Register the inbox first, since dispatches can arrive before the reply.
    this.inboxes.set(consumerId.value, inbox);
    try {
      // Artemis names a durable subscription by the client id here, not by the connection's.
      const { clientId } = this;
      await this.request({ command: 'ConsumerInfo', consumerId, clientId, dispatchAsync: true, ...fields }, signal);
      return { consumerId, inbox };
    } catch (error) {
      this.inboxes.delete(consumerId.value);
      if (signal?.aborted) this.detach({ consumerId, inbox }).catch(() => {});
      throw error;
    }
  }

  /** The broker requeues the consumer's unacknowledged messages, and counts a delivery for those up to `lastSeen`. */
  async detach({ consumerId, inbox }: Attachment, lastSeen?: Message): Promise<void> {
    this.inboxes.delete(consumerId.value);
    inbox.fail(new JmsError('IllegalStateException', 'The consumer is closed.'));
    await this.request({
      command: 'RemoveInfo',
      objectId: { kind: 'consumer', id: consumerId },
      lastDeliveredSequenceId: lastSeen?.id.brokerSequence ?? LastDelivered.none,
    });
  }

  protected async disconnect(): Promise<void> {
    const objectId = { kind: 'connection', id: this.connectionId } as const;
    await this.request({ command: 'RemoveInfo', objectId, lastDeliveredSequenceId: LastDelivered.none });
    await new Promise<void>((resolve) => this.socket.end(encodeCommand({ command: 'ShutdownInfo' }), resolve));
  }

  /** The sends of a transaction come in bursts, and share one write. */
  private write(command: OutgoingCommand, frame: Buffer): void {
    const { socket } = this;
    if (command.command === 'Message' && command.transactionId && !socket.writableCorked) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    socket.write(frame);
  }

  private async logIn(login: Endpoint['login']): Promise<void> {
    this.post(greeting({ inactivityMs: timeouts.inactivity, maxFrameBytes: limits.frameBytes }));
    const introduced = this.answerTo('broker', timeouts.answer);
    introduced.catch(() => {});
    await this.answerTo('greeting', timeouts.answer);
    const { connectionId } = this;
    await this.request({ command: 'ConnectionInfo', connectionId, clientId: this.clientId, ...login });
    await introduced;
    this.loggedIn = true;
    await this.request({ command: 'SessionInfo', sessionId: { connectionId, value: SESSION } });
  }

  private read(chunk: Buffer): void {
    try {
      // Another protocol's text would read as the size of a frame that never ends.
      const isFirst = !this.greeted && !this.frames.midFrame;
      if (isFirst && chunk.length >= 13 && !chunk.subarray(5, 13).equals(MAGIC)) throw new Error('It is not OpenWire.');
      this.frames.push(chunk);
      for (let frame; this.isOpen && (frame = this.frames.nextReader());) {
        const command = decodeCommand(frame);
        if (command) this.handle(command);
      }
    } catch (error) {
      this.lose(`what the broker sent cannot be read. ${messageOf(error)}`, error);
    }
  }

  private handle(command: Command): void {
    switch (command.command) {
      case 'WireFormatInfo':
        return this.negotiate(command);
      case 'BrokerInfo':
        // Artemis greets as Classic's client library does. Its id is a bare UUID, and its URL a socket's address.
        if (/^[0-9a-f-]{36}$/.test(command.brokerId ?? '') && !/^\w+:\/\/[^/]+$/.test(command.brokerUrl ?? '')) {
          this.server = { product: 'ActiveMQ Artemis', version: undefined };
        }
        return this.answer('broker');
      case 'Response':
        return this.answer(command.correlationId);
      case 'ExceptionResponse': {
        const refusal = refusalOf(command.exception);
        return this.answer(command.correlationId, this.loggedIn ? withRemedy(refusal) : refusal);
      }
      case 'MessageDispatch': {
        const { message, redeliveryCounter: redeliveries } = command;
        this.inboxes.get(command.consumerId.value)?.put(message && { ...message, redeliveries });
        return this.onDispatch?.();
      }
      case 'KeepAliveInfo':
        if (command.responseRequired) this.post({ command: 'KeepAliveInfo' });
        return;
      case 'ConnectionError':
        return void this.lose(refusalOf(command.exception).message);
      case 'ConsumerControl':
        if (command.close) this.lose('the broker closed its consumer');
        return;
      case 'ShutdownInfo':
        return void this.lose('the broker is shutting down');
      default:
    }
  }

  private negotiate({ version, options }: Command<'WireFormatInfo'>): void {
    if (version < OPENWIRE_VERSION) {
      const text = `${formatAddress(this.address)} speaks OpenWire ${version}, which is too old. Use its STOMP port.`;
      return this.answer('greeting', new ConnectError('protocol', text));
    }
    const option = (name: string): string | undefined => {
      const value = options.get(name);
      return value && formatValue(value);
    };
    const products: Record<string, ServerInfo['product']> = {
      ActiveMQ: 'ActiveMQ Classic',
      'JMS Workbench': 'JMS Workbench',
    };
    this.server = { product: products[option('ProviderName') ?? ''] ?? 'unknown', version: option('ProviderVersion') };
    this.maxFrameBytes = Math.min(Number(option('MaxFrameSize')) || Infinity, limits.frameBytes);
    const inactivity = Math.min(Number(option('MaxInactivityDuration') ?? 0), timeouts.inactivity);
    // Classic's first keep-alive comes only after an initial delay, and it may skip a beat after any other write.
    const silentBeats = Math.ceil((3 * timeouts.inactivity) / inactivity) + 1;
    if (inactivity > 0) this.startKeepAlive(inactivity / 3, silentBeats, () => this.post({ command: 'KeepAliveInfo' }));
    this.greeted = true;
    this.answer('greeting');
  }
}
