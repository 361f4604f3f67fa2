import { asBuffer } from '../../../jms/bytes';
import type { Destination } from '../../../jms/destination';
import { JmsError } from '../../../jms/errors';
import type { Message } from '../../../jms/message';
import { textId, writeBody } from '../../../wire/stomp/messages';
import type { CallOptions } from '../../endpoint';
import type { ConsumerOptions, SendOptions, SessionMode } from '../messaging';
import { LinkSession, type SessionConsumer } from '../session';
import { checkAble, isLikeClassic, whyNotCarry } from './abilities';
import type { StompLink } from './link';
import { headersOf, OWN_TEMPORARY_QUEUE } from './messages';
import { StompQueueConsumer } from './queue-consumer';
import { StompSubscriptionConsumer } from './subscription-consumer';

/** STOMP does not tell a sender the id of its message. */
const UNKNOWN_ID = textId('ID:(chosen by the broker)');

export class StompSession extends LinkSession<string> {
  private readonly heldIds = new Set<string>();

  constructor(
    private readonly link: StompLink,
    mode: SessionMode,
    clientId: string | undefined,
  ) {
    super(link, mode, { clientId });
  }

  /** The broker creates the queue when it is first used. */
  async createTemporaryQueue(): Promise<Destination> {
    if (!isLikeClassic(this.link.server)) {
      const text = 'This server has no temporary queues over STOMP. Connect over OpenWire instead.';
      throw new JmsError('IllegalStateException', text);
    }
    return { kind: 'temp-queue', name: OWN_TEMPORARY_QUEUE + this.link.nextId() };
  }

  async unsubscribe(subscriptionName: string, { signal }: CallOptions = {}): Promise<void> {
    const { link } = this;
    checkAble('durable', link.server);
    await link.request('UNSUBSCRIBE', { id: link.nextId(), 'activemq.subscriptionName': subscriptionName }, signal);
  }

  protected transmit(message: Message, transaction: string | undefined, { signal }: SendOptions): Promise<Message> {
    const { link } = this;
    const loss = whyNotCarry(message, link.server, link.address.webSocketPath !== undefined);
    if (loss) throw new JmsError('MessageFormatException', loss);
    const headers = { ...headersOf(message, link.server), transaction };
    const body = writeBody(message);
    // A text must be given as a string, or it would arrive as a BytesMessage.
    const content = message.bodyType === 'text' && typeof body === 'object' ? asBuffer(body).toString() : body;
    return link.request('SEND', headers, signal, content).then(() => ({ ...message, id: UNKNOWN_ID }));
  }

  protected newConsumer(options: ConsumerOptions, acknowledgesItself: boolean): SessionConsumer<string> {
    const { link } = this;
    if (this.mode === 'transacted') checkAble('receiveInTransaction', link.server);
    if (options.subscriptionName !== undefined) checkAble('durable', link.server);
    if (options.destination.kind !== 'queue') return new StompSubscriptionConsumer(link, options, acknowledgesItself);
    checkAble('receive', link.server);
    return new StompQueueConsumer(link, options, acknowledgesItself, this.heldIds);
  }

  protected begin(): string {
    const transaction = `transaction-${this.link.nextId()}`;
    // If BEGIN is refused the link ends, and the first use of the transaction reports that.
    this.link.post('BEGIN', { transaction });
    return transaction;
  }

  protected end(transaction: string, how: 'commit' | 'rollback', signal?: AbortSignal): Promise<void> {
    return this.link.request(how === 'commit' ? 'COMMIT' : 'ABORT', { transaction }, signal);
  }
}
