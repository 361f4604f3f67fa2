import type { Destination } from '../../../jms/destination';
import type { Message, TransactionId } from '../../../jms/message';
import { DestinationOp, TransactionOp } from '../../../wire/openwire/commands';
import type { CallOptions } from '../../endpoint';
import type { ConsumerOptions, SendOptions, ServerInfo, SessionMode } from '../messaging';
import { LinkSession } from '../session';
import { OpenWireConsumer } from './consumer';
import { type OpenWireLink, SESSION } from './link';

export class OpenWireSession extends LinkSession<TransactionId> {
  private readonly last = { message: 0, transaction: 0, queue: 0 };

  constructor(
    private readonly link: OpenWireLink,
    mode: SessionMode,
    options: { clientId?: string; redeliveryLimit?: number },
  ) {
    super(link, mode, options);
  }

  async createTemporaryQueue({ signal }: CallOptions = {}): Promise<Destination> {
    const { connectionId } = this.link;
    const destination: Destination = { kind: 'temp-queue', name: `${connectionId}:${++this.last.queue}` };
    await this.link.request({ command: 'DestinationInfo', connectionId, destination, op: DestinationOp.add }, signal);
    return destination;
  }

  async unsubscribe(subscriptionName: string, { signal }: CallOptions = {}): Promise<void> {
    const { connectionId, clientId } = this.link;
    await this.link.request({ command: 'RemoveSubscriptionInfo', connectionId, clientId, subscriptionName }, signal);
  }

  protected transmit(
    unsent: Message,
    transactionId: TransactionId | undefined,
    { confirmAtCommit, signal }: SendOptions,
  ): Promise<Message> {
    const { link } = this;
    const producerId = { connectionId: link.connectionId, sessionId: SESSION, value: 1 };
    // A producer without a destination creates none.
    if (this.last.message === 0) link.post({ command: 'ProducerInfo', producerId });
    const message = { ...unsent, id: { producerId, sequence: ++this.last.message, brokerSequence: 0, text: null } };
    const command = { command: 'Message', producerId, transactionId, message } as const;
    if (!(confirmAtCommit && transactionId && failsCommitAfterRefusal(link.server))) {
      return link.request(command, signal).then(() => message);
    }
    link.checkOpen();
    link.post(command);
    return Promise.resolve(message);
  }

  protected newConsumer(options: ConsumerOptions, acknowledgesItself: boolean): OpenWireConsumer {
    return new OpenWireConsumer(this.link, options, acknowledgesItself);
  }

  protected begin(): TransactionId {
    const { connectionId } = this.link;
    const transactionId = { kind: 'local', connectionId, value: ++this.last.transaction } as const;
    this.link.post({ command: 'TransactionInfo', connectionId, transactionId, op: TransactionOp.begin });
    return transactionId;
  }

  protected end(transactionId: TransactionId, how: 'commit' | 'rollback', signal?: AbortSignal): Promise<void> {
    const { connectionId } = this.link;
    const op = how === 'commit' ? TransactionOp.commitOnePhase : TransactionOp.rollback;
    return this.link.request({ command: 'TransactionInfo', connectionId, transactionId, op }, signal);
  }
}

/** Not every broker is known to roll back a transaction after refusing a send that asked for no answer. */
function failsCommitAfterRefusal({ product, version = '' }: ServerInfo): boolean {
  const isRecent = /^\d/.test(version) && version.localeCompare('5.17', 'en', { numeric: true }) >= 0;
  return product === 'ActiveMQ Classic' && isRecent;
}
