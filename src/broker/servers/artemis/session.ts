import { JmsError } from '../../../jms/errors';
import { REPORTS_MARK } from '../../../jms/listeners';
import { checkLength } from '../../../wire/artemis/messages';
import type { Fields, Packet, SendEnd, UnsupportedPacket } from '../../../wire/artemis/packets';
import type { Done, Session } from '../../core';
import { CoreConsumer } from './consumer';
import type { Conversation, Write } from './conversation';
import { codeOf, ErrorCode, unsupported } from './errors';
import { Sender } from './sender';
import { SessionTransaction } from './transaction';
import { handleXa, isXaPacket } from './xa';

/** In the answer to a packet that has no correlation id. */
const NO_CORRELATION = -1;
/** From this version on, a Commit without a correlation id is one-way. */
const COMMIT_CORRELATION_VERSION = 132;
/** The packets that are never answered. Some others say for themselves whether they want an answer. */
const ONE_WAY = new Set<string>([
  'Start',
  'FlowCredit',
  'RequestCredits',
  'ForceDelivery',
  'Expired',
  'SendLarge',
  'CreateProducer',
  'RemoveProducer',
  'XaFailed',
]);

/**
 * One session's channel. A channel has at most one blocking call open, and packets have no ids. So answers go out in
 * order, and a one-way packet is never answered: the client would take that for the answer to its open call.
 */
export class CoreSession {
  readonly name: string;
  private readonly conversation: Conversation;
  private readonly settings: Fields<'CreateSession'>;
  private readonly write: Write;
  private readonly session: Session;
  private readonly transaction: SessionTransaction;
  private readonly sender: Sender;
  private readonly consumers = new Map<number, CoreConsumer>();
  private started = false;
  /** Sends, acknowledgements and commits that wait for the disk. */
  private unfinished = 0;
  /** For a client with a confirmation window, which keeps each packet until it is confirmed. */
  private packets = 0;
  private unconfirmedBytes = 0;

  constructor(conversation: Conversation, settings: Fields<'CreateSession'>, write: Write) {
    this.name = settings.name;
    this.conversation = conversation;
    this.settings = settings;
    this.write = write;
    this.session = conversation.connection.session(settings.sessionChannel);
    this.transaction = new SessionTransaction(conversation, settings);
    this.sender = new Sender(conversation, this.session, this.transaction, settings);
  }

  handle(packet: Packet | UnsupportedPacket, bytes: number): void {
    try {
      this.dispatch(packet);
    } catch (error) {
      this.refuse(packet, error as Error);
    }
    if (this.settings.confirmationWindow < 0 || packet.name === 'PacketsConfirmed' || packet.name === 'Close') return;
    this.packets++;
    this.unconfirmedBytes += bytes;
    this.confirm();
  }

  /** A client reports a confirmed send as complete, so nothing is confirmed while one waits for the disk. */
  private confirm(): void {
    if (this.unfinished > 0 || this.unconfirmedBytes < Math.max(1, this.settings.confirmationWindow)) return;
    this.unconfirmedBytes = 0;
    this.write('PacketsConfirmed', { index: (this.packets - 1) | 0 });
  }

  private dispatch(packet: Packet | UnsupportedPacket): void {
    switch (packet.name) {
      case 'Send':
        return this.sender.send(packet.fields.message, packet.fields, this.whenSent(packet.fields));
      case 'Acknowledge':
      case 'IndividualAcknowledge':
        return this.acknowledge(packet);
      case 'FlowCredit':
        return this.consumers.get(packet.fields.consumerId)?.addCredit(packet.fields.credits);
      case 'RequestCredits':
        // These round trips keep a producer in step with the broker. With more credit it outruns its consumers.
        return void this.write('Credits', packet.fields);
      case 'ForceDelivery':
        return this.consumers.get(packet.fields.consumerId)?.forceDelivery(packet.fields.sequence);
      case 'Expired':
        return this.consumers
          .get(packet.fields.consumerId)
          ?.expire(packet.fields.messageId, (error) => error && this.refuse(packet, error));
      case 'SendLarge':
        return this.sender.beginLarge(packet.fields.message);
      case 'SendContinuation': {
        const { chunk, bodySize } = packet.fields;
        this.sender.addChunk(chunk);
        if (bodySize !== undefined) this.sender.endLarge(bodySize, packet.fields, this.whenSent(packet.fields));
        else if (packet.fields.wantsReply) this.write('Ok', { correlationId: packet.fields.correlationId });
        return;
      }
      case 'CreateProducer':
        return this.sender.openProducer(packet.fields.producerId, packet.fields.address);
      case 'RemoveProducer':
        return this.sender.closeProducer(packet.fields.producerId);
      case 'PacketsConfirmed':
        return;
      default:
        // With CLIENT_ACKNOWLEDGE a one-way Commit can follow each message, and those must be able to share a sync.
        if (packet.name === 'Commit' && !this.isBlocking(packet)) return this.commit(packet);
        if (this.unfinished > 0) this.conversation.connection.whenDone(() => {});
        return this.call(packet);
    }
  }

  /** Handles the packets that are not part of a stream of messages, once all before them are done. */
  private call(packet: Packet | UnsupportedPacket): void {
    const { conversation, consumers } = this;
    const { queues } = conversation;
    if (isXaPacket(packet)) {
      handleXa(conversation, this.transaction, packet, this.write);
      if (packet.name === 'XaRollback') this.redeliver(false);
      return;
    }
    switch (packet.name) {
      case 'Commit':
        return this.commit(packet);
      case 'QueueQuery':
        return void this.write('QueueReply', queues.describeQueue(packet.fields.name));
      case 'BindingQuery':
        return void this.write('BindingReply', queues.describeAddress(packet.fields.address));
      case 'CreateConsumer':
        return this.createConsumer(packet.fields);
      case 'Rollback':
        this.rollBack();
        this.redeliver(packet.fields.lastAsDelivered);
        break;
      case 'Start':
      case 'Stop':
        this.started = packet.name === 'Start';
        for (const consumer of consumers.values()) consumer.setStarted(this.started);
        break;
      case 'CloseConsumer':
        consumers.get(packet.fields.consumerId)?.close('its consumer was closed');
        consumers.delete(packet.fields.consumerId);
        break;
      case 'Close':
        this.rollBack();
        for (const consumer of consumers.values()) consumer.close('its session was closed');
        this.sender.discardLarge();
        this.session.close('none');
        break;
      case 'AddMetaData':
      case 'AddUniqueMetaData':
        this.addMetaData(packet.fields, packet.name === 'AddUniqueMetaData');
        break;
      case 'CreateAddress':
        queues.createAddress(packet.fields);
        break;
      case 'CreateQueue':
        queues.createQueue(packet.fields);
        break;
      case 'CreateSharedQueue':
        queues.createSharedQueue(packet.fields);
        break;
      case 'DeleteQueue':
        queues.deleteQueue(packet.fields.name);
        break;
      default:
        throw unsupported(
          `the Core packet ${packet.name === 'Unsupported' ? `of type ${packet.fields.type}` : packet.name}`,
        );
    }
    if (this.isBlocking(packet)) this.write('Ok', { correlationId: NO_CORRELATION });
  }

  private addMetaData({ key, value }: Fields<'AddMetaData'>, mustBeUnique: boolean): void {
    const { connection, queues } = this.conversation;
    if (key === REPORTS_MARK) connection.report(value);
    // With `enableSharedClientID`, and in the resource adapter, several connections have one client id.
    if (key === 'jms-client-id') connection.setClientId(checkLength(value), mustBeUnique);
    if (key === 'resource-adapter') queues.isResourceAdapter = true;
  }

  private isBlocking({ name, fields }: Packet | UnsupportedPacket): boolean {
    if (name === 'Commit')
      return fields.correlationId !== undefined || this.settings.version < COMMIT_CORRELATION_VERSION;
    if (name === 'AddUniqueMetaData') return true;
    if ('wantsReply' in fields) return fields.wantsReply;
    return !ONE_WAY.has(name);
  }

  private refuse(packet: Packet | UnsupportedPacket, error: Error): void {
    const { peer } = this.conversation;
    if (this.isBlocking(packet)) {
      const { fields } = packet;
      return this.answer(
        packet.name,
        ('correlationId' in fields ? fields.correlationId : undefined) ?? NO_CORRELATION,
        error,
      );
    }
    // After a reconnect the client makes its queues again, whether or not they still exist.
    if (packet.name !== 'CreateQueue' || codeOf(error) !== ErrorCode.queueExists) peer.refused(packet.name, error);
    if (packet.name === 'CreateConsumer') this.write('DisconnectConsumer', packet.fields);
  }

  private answer(what: string, correlationId: number, error: Error | undefined): void {
    if (!error) return void this.write('Ok', { correlationId });
    const code = codeOf(error);
    if (code !== ErrorCode.queueExists) this.conversation.peer.refused(what === 'Unsupported' ? 'packet' : what, error);
    this.write('Exception', { code, text: error.message, correlationId });
  }

  private whenSent({ wantsReply, correlationId }: SendEnd): Done {
    this.unfinished++;
    return (error) => {
      if (wantsReply) this.answer('Send', correlationId, error);
      this.finish();
    };
  }

  private finish(): void {
    this.unfinished--;
    if (this.unconfirmedBytes > 0) this.confirm();
  }

  private acknowledge(packet: Packet<'Acknowledge' | 'IndividualAcknowledge'>): void {
    const { consumerId, messageId, wantsReply } = packet.fields;
    const done: Done = (error) => {
      if (wantsReply) this.answer(packet.name, NO_CORRELATION, error);
      else if (error) this.refuse(packet, error);
      this.finish();
    };
    this.unfinished++;
    const consumer = this.consumers.get(consumerId);
    if (consumer) consumer.acknowledge(messageId, packet.name === 'Acknowledge', done, wantsReply);
    else done();
  }

  private createConsumer(fields: Fields<'CreateConsumer'>): void {
    const { conversation, settings, consumers } = this;
    if (consumers.has(fields.consumerId))
      throw new JmsError('IllegalStateException', `The session already has a consumer ${fields.consumerId}.`);
    const consumer = new CoreConsumer(conversation, this.session, this.transaction, settings, fields, this.write);
    consumer.setStarted(this.started);
    consumers.set(fields.consumerId, consumer);
    if (fields.wantsReply) this.write('QueueReply', conversation.queues.describeQueue(fields.name));
  }

  private commit(packet: Packet<'Commit'>): void {
    const correlationId = packet.fields.correlationId ?? NO_CORRELATION;
    let left = this.consumers.size + 1;
    let failure: Error | undefined;
    const done: Done = (error) => {
      failure ??= error;
      if (--left > 0) return;
      if (this.isBlocking(packet)) this.answer('Commit', correlationId, failure);
      else if (failure) this.refuse(packet, failure);
      this.finish();
    };
    this.unfinished++;
    for (const consumer of this.consumers.values()) consumer.confirmHeld(done, this.isBlocking(packet));
    this.transaction.commit(done);
  }

  private rollBack(): void {
    for (const consumer of this.consumers.values()) consumer.moveHeldToTransaction();
    this.transaction.rollBack();
  }

  /** The client has emptied its buffers, and expects everything in flight again. */
  private redeliver(lastAsDelivered: boolean): void {
    for (const consumer of this.consumers.values()) consumer.recover(lastAsDelivered);
  }
}
