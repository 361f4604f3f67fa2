import { malformed } from '../../../jms/bytes';
import { type Destination, isTopic } from '../../../jms/destination';
import { JmsError, messageOf } from '../../../jms/errors';
import { formatMessageId, type Message } from '../../../jms/message';
import { CONVERT_STRINGS_PREFIX } from '../../../jms/selector';
import type { Frame } from '../../../wire/stomp/frames';
import type { Consumer, ConsumerSettings, Done, MessageListener, Transaction } from '../../core';
import type { Peer } from '../peer';
import type { Conversation } from './conversation';
import { numberHeader, toFrame } from './messages';
import { checkTransformation } from './transformations';

/** A STOMP connection has one session, which ActiveMQ numbers so. */
export const SESSION_ID = -1;

/** Which message an ACK or a NACK means: by the `ack` header of STOMP 1.2, or by its id. */
export type Named = { ack: string } | { messageId: string };

/** An `ack` header is a consumer's id, a colon and a message's key. */
export const consumerIdIn = (ack: string): string => ack.slice(0, ack.lastIndexOf(':'));
const keyIn = (ack: string): number => Number(ack.slice(ack.lastIndexOf(':') + 1));

/** One SUBSCRIBE: a consumer of the core, and the way its messages are acknowledged. */
export class Subscription implements MessageListener {
  readonly id: string | undefined;
  readonly consumer: Consumer;
  private readonly conversation: Conversation;
  private readonly mode: 'auto' | 'client' | 'client-individual';
  private readonly transformation: string | undefined;
  /** In auto mode, what was delivered in this turn. */
  private written: number[] = [];
  /** What a browser has been sent and has not acknowledged. */
  private readonly browsed: { key: number; messageId: string }[] = [];

  constructor(conversation: Conversation, consumerId: string, { headers }: Frame) {
    const { connection, names, version } = conversation;
    this.conversation = conversation;
    this.id = headers.get('id');
    const ack = headers.get('ack');
    this.mode = ack === 'client' || ack === 'client-individual' ? ack : 'auto';
    this.transformation = headers.get('transformation');
    checkTransformation(this.transformation);

    const name = headers.get('destination');
    if (!name) throw malformed("Invalid empty or 'null' Destination header");
    warnOfIgnoredHeaders(conversation.peer, 'SUBSCRIBE', headers);
    const acknowledgesOnDispatch = this.mode === 'auto';
    const settings = { ...settingsOf(consumerId, names.read(name), headers), acknowledgesOnDispatch };
    if (settings.browser && version === '1.0')
      throw malformed('Queue Browser feature only valid for Stomp v1.1+ clients!');
    this.consumer = connection.session(SESSION_ID).createConsumer(settings, this);
  }

  onMessage(message: Message, key: number, redeliveries: number): void {
    const { names, version } = this.conversation;
    let frame: Frame;
    try {
      frame = toFrame(message, redeliveries > 0, names, this.transformation);
    } catch (error) {
      return queueMicrotask(() => this.undeliverable(message, key, error));
    }
    if (this.id !== undefined) frame.headers.set('subscription', this.id);
    if (this.mode === 'auto') {
      if (this.written.push(key) === 1) queueMicrotask(() => this.acknowledgeWritten());
    } else {
      if (version === '1.2') frame.headers.set('ack', `${this.consumer.info.id}:${key}`);
      if (this.consumer.info.browser) this.browsed.push({ key, messageId: formatMessageId(message.id) });
    }
    this.conversation.write(frame);
  }

  onEnd(): void {
    const headers = new Map([
      ['subscription', this.id ?? ''],
      ['browser', 'end'],
      ['destination', this.conversation.names.write(this.consumer.info.destination)],
      ['message-id', '0'],
    ]);
    this.conversation.write({ command: 'MESSAGE', headers, body: Buffer.alloc(0) });
  }

  /** False if this subscription does not hold the message. */
  ack(named: Named, transaction: Transaction | undefined, done: Done, awaited: boolean): boolean {
    if (this.consumer.info.browser) {
      const place = this.browsed.findIndex(({ key, messageId }) =>
        'ack' in named ? key === keyIn(named.ack) : messageId === named.messageId,
      );
      if (place < 0) return false;
      const covered = this.mode === 'client' ? this.browsed.splice(0, place + 1) : this.browsed.splice(place, 1);
      this.consumer.addCredit(covered.length);
      done();
      return true;
    }
    const last = this.keyOf(named);
    if (!last) return false;
    const keys = this.mode === 'client' ? this.consumer.range(undefined, last, Infinity).keys : [last];
    this.consumer.acknowledge(keys, transaction, done, awaited);
    return true;
  }

  /** As in ActiveMQ, the message goes straight to the dead-letter queue. */
  nack(named: Named, done: Done): boolean {
    const key = this.keyOf(named);
    if (key) this.consumer.reject([key], 'java.lang.Throwable: NACK from a STOMP client', done);
    return key !== undefined;
  }

  /** A STOMP client cannot say what it has read, so all that it held counts as seen. */
  close(): void {
    this.consumer.close('unknown', 'its subscription ended');
  }

  /** Undefined unless the message is waiting for this subscription's acknowledgement. */
  private keyOf(named: Named): number | undefined {
    if (this.mode === 'auto') return undefined;
    return 'ack' in named
      ? this.consumer.range(undefined, keyIn(named.ack), 1).keys[0]
      : this.consumer.keyOf(named.messageId);
  }

  private acknowledgeWritten(): void {
    const { peer } = this.conversation;
    const keys = this.written;
    this.written = [];
    // These never reached the client, and are requeued when its connection closes.
    if (peer.ended) return;
    if (this.consumer.info.browser) return this.consumer.addCredit(keys.length);
    this.consumer.acknowledge(keys, undefined, () => {}, false);
  }

  /** A cumulative ACK must not take a message that the client never got, so it goes to the dead-letter queue. */
  private undeliverable(message: Message, key: number, error: unknown): void {
    if (this.consumer.info.browser) this.consumer.addCredit(1);
    else this.consumer.reject([key], `java.lang.Throwable: ${messageOf(error)}`, () => {});
    this.conversation.fail(
      new JmsError('JMSException', `${formatMessageId(message.id)} cannot be delivered: ${messageOf(error)}`),
    );
  }
}

/** A misspelling of `activemq.subscriptionName`, or another broker's name for it. */
const MEANT_AS_DURABLE = /^(activemq\.)?(durable[-_.]?)?subs?c\w*[-_.]?name$/i;

/** ActiveMQ ignores these headers in silence, and the subscription then loses messages while its client is away. */
export function warnOfIgnoredHeaders(peer: Peer, command: string, headers: Frame['headers']): void {
  if (headers.has('activemq.subscriptionName')) return;
  for (const name of headers.keys()) {
    if (!MEANT_AS_DURABLE.test(name)) continue;
    peer.warn(
      `sent ${command} with the header ${name}, which ActiveMQ ignores, so no durable subscription is involved. Write activemq.subscriptionName`,
    );
  }
}

function settingsOf(id: string, destination: Destination, headers: Frame['headers']): ConsumerSettings {
  const flag = (name: string): boolean => headers.get(name)?.toLowerCase() === 'true';
  const subscriptionName = headers.get('activemq.subscriptionName') ?? null;
  if (subscriptionName !== null && !isTopic(destination)) {
    throw malformed('Invalid Subscription: cannot durably subscribe to a Queue destination!');
  }
  const browser = headers.get('browser') === 'true';
  const usual = browser ? 500 : !isTopic(destination) ? 1000 : subscriptionName === null ? 32_767 : 100;
  const prefetch = numberHeader(headers, 'activemq.prefetchSize', 9) ?? usual;
  if (prefetch === 0)
    throw malformed('activemq.prefetchSize:0 is not supported, since STOMP cannot ask for a message.');
  // STOMP properties are all strings, so here `n > 5` reads them as numbers.
  const selector = headers.get('selector')?.trim() ? CONVERT_STRINGS_PREFIX + headers.get('selector') : null;
  return {
    id,
    destination,
    subscriptionName,
    browser,
    selector: headers.get('activemq.selector') ?? selector,
    credit: { prefetch },
    // As in ActiveMQ, an ABORT leaves the messages with the subscription, which can acknowledge them again.
    redelivery: 'client',
    priority: numberHeader(headers, 'activemq.priority', 2) ?? 0,
    pendingLimit: numberHeader(headers, 'activemq.maximumPendingMessageLimit', 9) ?? 0,
    exclusive: flag('activemq.exclusive'),
    noLocal: flag('activemq.noLocal'),
    retroactive: flag('activemq.retroactive'),
  };
}
