import { messageOf } from '../../../jms/errors';
import type { Message } from '../../../jms/message';
import { forcedDeliveryMarker, toCoreMessage } from '../../../wire/artemis/messages';
import type { Fields } from '../../../wire/artemis/packets';
import type { Consumer, Done, MessageListener, Session } from '../../core';
import type { Conversation, Write } from './conversation';
import type { SessionTransaction } from './transaction';

/** The credit of a consumer without a window: more bytes than it will ever get. */
const UNLIMITED = 2 ** 52;
/** A key that no message has. Closing with it as the last one seen leaves all delivery counts as they are. */
const NO_KEY = 0;

/** One consumer or browser: its window in bytes, its acknowledgements, and the answers to ForceDelivery. */
export class CoreConsumer implements MessageListener {
  private readonly conversation: Conversation;
  private readonly transaction: SessionTransaction;
  private readonly settings: Fields<'CreateSession'>;
  private readonly fields: Fields<'CreateConsumer'>;
  private readonly write: Write;
  private readonly consumer: Consumer;
  /** Set if the queue's address has another name. A message sent to `address::queue` keeps that as its JMSDestination. */
  private readonly qualified: { queue: string; name: string } | undefined;
  private credit = 0;
  /** False for a `consumerWindowSize` of 0, whose first credit is 1. */
  private buffers: boolean | undefined;
  private started = false;
  private hasAcknowledged = false;
  /** The sequence of a ForceDelivery that waits for the dispatcher. */
  private forced: number | undefined;
  /**
   * With CLIENT_ACKNOWLEDGE, an acknowledgement only says that the application has seen the messages, and a Commit
   * confirms them. Until then they are held here, so that the debugger shows them as unacknowledged.
   */
  private heldUpTo: number | undefined;
  private held: number[] = [];
  /** In pre-acknowledge mode, the messages of this turn. */
  private dispatched: number[] = [];

  constructor(
    conversation: Conversation,
    session: Session,
    transaction: SessionTransaction,
    settings: Fields<'CreateSession'>,
    fields: Fields<'CreateConsumer'>,
    write: Write,
  ) {
    this.conversation = conversation;
    this.transaction = transaction;
    this.settings = settings;
    this.fields = fields;
    this.write = write;
    const consumerSettings = {
      ...conversation.queues.sourceOf(fields.name, fields.filter),
      id: `${conversation.connection.info.connectionId}:${settings.sessionChannel}:${fields.consumerId}`,
      browser: fields.browseOnly,
      priority: fields.priority ?? 0,
      exclusive: false,
      retroactive: false,
      acknowledgesOnDispatch: settings.preAcknowledge,
    };
    const { destination } = consumerSettings;
    const address = conversation.broker.find.destination(destination)?.options.address;
    if (address !== undefined) this.qualified = { queue: destination.name, name: `${address}::${destination.name}` };
    this.consumer = session.createConsumer({ ...consumerSettings, credit: { bytes: 0 }, redelivery: 'broker' }, this);
  }

  onMessage(message: Message, key: number, redeliveries: number): number {
    const { consumerId, browseOnly } = this.fields;
    const core = toCoreMessage(message, key, this.conversation.shared.ids);
    if (core.address === this.qualified?.queue) core.address = this.qualified.name;
    // The client gives back the length of the whole frame.
    const bytes = this.write('Deliver', {
      message: core,
      consumerId,
      deliveryCount: redeliveries + (browseOnly ? 0 : 1),
    });
    this.credit -= bytes;
    if (this.settings.preAcknowledge && !browseOnly && this.dispatched.push(key) === 1)
      process.nextTick(() => this.consumer.acknowledge(this.dispatched.splice(0), undefined, () => {}));
    if (this.forced !== undefined) this.onEnd();
    return bytes;
  }

  onEnd(): void {
    if (this.forced === undefined) return;
    const { consumerId, name } = this.fields;
    this.write('Deliver', { message: forcedDeliveryMarker(name, this.forced), consumerId, deliveryCount: 0 });
    this.forced = undefined;
  }

  /** The client has found its buffer empty, and waits with no limit for a message or the marker that says there is none. */
  forceDelivery(sequence: number): void {
    this.forced = sequence;
    // A client's credits can arrive after this packet, so one that buffers gets a message even with none left.
    if (this.started && (this.credit > 0 || this.buffers || this.fields.browseOnly)) this.consumer.pull(0);
    else this.onEnd();
  }

  /** -1 lifts the limit, and 0 takes back all credit. */
  addCredit(credits: number): void {
    this.buffers ??= credits !== 1;
    const change = credits < 0 ? UNLIMITED - this.credit : credits === 0 ? -this.credit : credits;
    this.credit += change;
    this.consumer.addCredit(change);
  }

  /** A browser also works while its session is stopped. */
  setStarted(started: boolean): void {
    this.started = started || this.fields.browseOnly;
    if (this.started) this.consumer.start();
    else this.consumer.stop();
  }

  /** Never throws. `cumulative`: also for all messages that were dispatched before this one. */
  acknowledge(key: number, cumulative: boolean, done: Done, awaited: boolean): void {
    const { consumer } = this;
    const { xa, autoCommitAcks, autoCommitSends } = this.settings;
    this.hasAcknowledged = true;
    if (!autoCommitAcks && autoCommitSends && !xa) {
      if (consumer.messageIdOf(key)) this.hold(key, cumulative);
      return done();
    }
    const transaction = autoCommitAcks && !xa ? undefined : this.transaction.join();
    // The message has come back meanwhile, so a commit would leave it to be delivered again.
    if (transaction && !consumer.messageIdOf(key))
      transaction.setRollbackOnly('It acknowledges a message that is no longer in flight to its consumer.');
    try {
      consumer.acknowledge(cumulative ? this.keysUpTo(key) : [key], transaction, done, awaited);
    } catch (error) {
      transaction?.setRollbackOnly(messageOf(error));
      done(error as Error);
    }
  }

  private keysUpTo(key: number): number[] {
    return this.consumer.range(undefined, key, Infinity).keys;
  }

  private hold(key: number, cumulative: boolean): void {
    if (cumulative) this.heldUpTo = key;
    else this.held.push(key);
    this.consumer.markDelivered(key);
  }

  private takeHeld(): number[] {
    const { heldUpTo, held } = this;
    this.heldUpTo = undefined;
    this.held = [];
    return [...new Set([...(heldUpTo === undefined ? [] : this.keysUpTo(heldUpTo)), ...held])];
  }

  confirmHeld(done: Done, awaited: boolean): void {
    if (this.heldUpTo === undefined && this.held.length === 0) return done();
    this.consumer.acknowledge(this.takeHeld(), undefined, done, awaited);
  }

  /** A transaction keeps held messages beyond the consumer's close, and its rollback counts them as delivered. */
  moveHeldToTransaction(): void {
    const keys = this.takeHeld();
    if (keys.length > 0) this.consumer.acknowledge(keys, this.transaction.join(), () => {});
  }

  expire(key: number, done: Done): void {
    this.consumer.reject([key], undefined, done);
  }

  /** `firstAsDelivered`: the application may have had the oldest unacknowledged message, as when its listener threw. */
  recover(firstAsDelivered: boolean): void {
    const { consumer } = this;
    const oldest = firstAsDelivered ? this.conversation.broker.inspect.consumer(consumer.info)?.oldest : undefined;
    consumer.recover(oldest?.key ?? 'none');
  }

  close(cause: string): void {
    this.moveHeldToTransaction();
    this.consumer.acknowledge(this.dispatched.splice(0), undefined, () => {});
    this.consumer.close(this.hasAcknowledged ? NO_KEY : 'none', cause);
  }
}
