import type { BrokerEvent } from '../jms/broker-events';
import type { BacklogId, ConnectionInfo, ConsumerInfo, MessageRef, TransactionSnapshot } from '../jms/broker-state';
import type { Cancel } from '../jms/clock';
import {
  type Fault,
  type FaultKind,
  type FaultMoment,
  FAULTS,
  type FaultSettings,
  LONGEST_DELAY_MS,
} from '../jms/debugging';
import { type Destination, formatDestination, isAdvisory, membersOf } from '../jms/destination';
import { JmsError } from '../jms/errors';
import { formatMessageId, type Message } from '../jms/message';
import { publicKey } from '../jms/public-keys';
import { STUB_PROTOCOL } from '../jms/testing';
import type { About, History } from './history/history';
import type { DebuggedBroker } from './ports';

/** The cause that a connection is given when the debugger cuts it. */
export const CUT_BY_DEBUGGER = 'the debugger cut it';

/** Kills the process, having started another that is told the cause and takes over these faults. */
export type Crash = (cause: string, faults: FaultSettings[]) => void;

/** A send, a commit or a delivery, as a fault sees it. */
interface Operation {
  on: FaultMoment;
  connection: ConnectionInfo;
  destinations: Destination[];
  about: About;
}

export class Faults {
  private readonly broker: DebuggedBroker;
  private readonly history: History;
  private readonly changed: () => void;
  private readonly kill: Crash | undefined;
  private armed: Fault[] = [];
  private lastId = 0;
  /** For each delay fault and backlog: the last key whose delay has begun, and the last whose delay has ended. */
  private readonly delays = new WeakMap<Fault, WeakMap<BacklogId, { begunUpTo: number; endedUpTo: number }>>();
  /** The keys of messages that were already duplicated. One that was only prefetched is dispatched again as new. */
  private readonly duplicated = new Set<number>();
  /** For each reply that is being delayed: the function that sends it now, and the id of its fault. */
  private readonly lateReplies = new Map<() => void, string>();
  /** For each delay of deliveries that is running: the function that cancels its timer, and the id of its fault. */
  private readonly delayTimers = new Map<Cancel, string>();

  constructor(broker: DebuggedBroker, history: History, changed: () => void, kill: Crash | undefined) {
    this.broker = broker;
    this.history = history;
    this.changed = changed;
    this.kill = kill;
  }

  /** Whether any fault is armed. */
  get isActive(): boolean {
    return this.armed.length > 0;
  }

  /** Whether a delivery is being delayed just now. */
  get isDelaying(): boolean {
    return this.delayTimers.size > 0;
  }

  list(): Fault[] {
    return this.armed;
  }

  add({ kind, on, destination, clientId, once, delayMs }: FaultSettings): Fault {
    const title = FAULTS[kind]?.[on];
    if (typeof title !== 'string') throw new JmsError('JMSException', `There is no fault "${kind}" on a ${on}.`);
    if (kind === 'crash') this.checkCanCrash();
    if (kind !== 'delay') delayMs = undefined;
    else if (!(delayMs !== undefined && delayMs >= 1 && delayMs <= LONGEST_DELAY_MS)) {
      throw new JmsError('JMSException', `A delay is from 1 to ${LONGEST_DELAY_MS} ms, not ${delayMs}.`);
    }
    const description = [
      delayMs ? `${title} by ${delayMs} ms` : title,
      destination && `on ${formatDestination(destination)}`,
      clientId && `for client ${clientId}`,
      once ? 'once' : 'until cleared',
    ]
      .filter(Boolean)
      .join(', ');
    const id = publicKey(this.broker.id, ++this.lastId);
    const fault = { id, kind, on, destination, clientId, once, delayMs, hits: 0, description };
    this.armed.push(fault);
    this.delays.set(fault, new WeakMap());
    return fault;
  }

  /** Without an id, all of them. */
  remove(id?: string): void {
    this.armed = this.armed.filter((fault) => id !== undefined && fault.id !== id);
    if (!this.isActive) this.duplicated.clear();
    // Replies and deliveries that a removed fault was delaying go at once.
    for (const [answerNow, faultId] of this.lateReplies) if (id === undefined || faultId === id) answerNow();
    for (const [cancel, faultId] of this.delayTimers) {
      if (id !== undefined && faultId !== id) continue;
      cancel();
      this.delayTimers.delete(cancel);
    }
    this.broker.admin.dispatchAgain();
    this.changed();
  }

  checkCanCrash(): void {
    if (!this.kill) throw new JmsError('IllegalStateException', 'Nothing would start this broker again after a crash.');
  }

  crash(cause: string): void {
    this.kill?.(cause, this.armed);
  }

  cut(connectionId: string): void {
    const connection = this.broker.inspect.connection(connectionId)?.info;
    if (!connection) throw new JmsError('IllegalStateException', 'That client is no longer connected.');
    this.history.note('fault', 'the debugger cut its connection', { clientId: connection.clientId });
    this.cutOff(connection);
  }

  beforeSend(connection: ConnectionInfo, message: Message): void {
    this.before(ofMessage('send', connection, message));
  }

  beforeCommit(transaction: TransactionSnapshot): void {
    if (transaction.connection) this.before(ofCommit(transaction.connection, transaction));
  }

  private before(operation: Operation): void {
    const { on, connection } = operation;
    const crash = this.trigger('crash', operation, `the broker crashed before the ${on} was stored`);
    if (crash) {
      this.crash(`the fault "${crash.description}" struck ${connection.clientId}`);
      // A broker that was started from the command line keeps its process, and must not go on with this operation.
      throw new JmsError('JMSException', 'The broker crashed.');
    }
    if (this.trigger('cut', operation, `the connection was cut before the ${on} was stored`, null)) {
      this.cutOff(connection);
    } else if (!this.trigger('fail', operation, `the ${on} was made to fail, and nothing was stored`, null)) {
      return;
    }
    throw new JmsError('JMSException', `A fault armed in the JMS Workbench debugger failed this ${on}.`);
  }

  reply(connection: ConnectionInfo, to: Message | TransactionSnapshot, answer: () => void): void {
    const operation = 'sentTo' in to ? ofCommit(connection, to) : ofMessage('send', connection, to);
    const { on } = operation;
    const lost = `the ${on} was stored, but the socket was closed before the reply: the client sees a failure, yet the ${on} stands`;
    if (this.trigger('lose-reply', operation, lost)) return this.cutOff(connection);
    const delay = this.trigger('delay', operation, `the ${on} was stored, and its reply delayed`);
    if (!delay) return answer();
    const answerNow = (): void => {
      cancel();
      this.lateReplies.delete(answerNow);
      answer();
    };
    const cancel = this.broker.clock.after(delay.delayMs!, answerNow);
    this.lateReplies.set(answerNow, delay.id);
  }

  /** The dispatch gate. All messages that have arrived share one timer, so a delay does not lower the throughput. */
  allowsDispatch(consumer: ConsumerInfo, { backlog, key }: MessageRef, message: Message): boolean {
    const operation = ofMessage('delivery', consumer.connection, message);
    const fault = this.find('delay', operation);
    if (!fault) return true;
    const delays = this.delays.get(fault)!;
    const delay = delays.get(backlog) ?? { begunUpTo: 0, endedUpTo: 0 };
    delays.set(backlog, delay);
    const upTo = fault.once ? key : this.broker.inspect.backlog(backlog)!.lastKey;
    if (upTo > delay.begunUpTo && !(fault.once && fault.hits > 0)) {
      if (key > delay.begunUpTo) this.hit(fault, operation, `its delivery was delayed by ${fault.delayMs} ms`);
      delay.begunUpTo = upTo;
      const cancel = this.broker.clock.after(fault.delayMs!, () => {
        this.delayTimers.delete(cancel);
        delay.endedUpTo = upTo;
        if (fault.once) this.remove(fault.id);
        this.broker.admin.dispatchAgain(backlog);
      });
      this.delayTimers.set(cancel, fault.id);
    }
    return key <= delay.endedUpTo || key > delay.begunUpTo;
  }

  /** The fault that is delaying this message's delivery to this consumer, or an earlier one's. Asking changes nothing. */
  delaying(consumer: ConsumerInfo, { backlog, key }: MessageRef, message: Message): Fault | undefined {
    const fault = this.find('delay', ofMessage('delivery', consumer.connection, message));
    const delay = fault && this.delays.get(fault)!.get(backlog);
    return delay && delay.endedUpTo < delay.begunUpTo && key > delay.endedUpTo ? fault : undefined;
  }

  onEvent(event: BrokerEvent): void {
    if (event.type === 'undeliverable') this.duplicated.delete(event.delivery.key);
    if (event.type === 'removed') for (const { key } of event.deliveries) this.duplicated.delete(key);
    if (event.type !== 'dispatched') return;
    const { delivery, message, redeliveries } = event;
    const { connection } = delivery.consumer!;
    const operation = ofMessage('delivery', connection, message);
    const fresh = redeliveries === 0 && !this.duplicated.has(delivery.key);
    if (fresh && this.trigger('duplicate', operation, 'a copy with the same JMSMessageID will be delivered too')) {
      this.duplicate(delivery, message);
    }
    // The dispatch is written when this tick ends, and these come after it.
    const crash = this.trigger('crash', operation, 'the broker crashed after the delivery');
    if (crash) process.nextTick(() => this.crash(`the fault "${crash.description}" struck ${connection.clientId}`));
    if (this.trigger('cut', operation, 'the connection was cut after the delivery, before any acknowledgement')) {
      process.nextTick(() => this.cutOff(connection));
    }
  }

  /** A `failover:` client drops a message whose producer and sequence it has seen, so the copy shares only the id's text. */
  private duplicate({ backlog, key }: MessageRef, original: Message): void {
    if (this.isActive) this.duplicated.add(key);
    const id = { ...original.id, text: formatMessageId(original.id) };
    this.broker.admin.publish({ ...original, id, redeliveries: 1 }, { backlog, origin: 'send' });
  }

  private cutOff({ connectionId }: ConnectionInfo): void {
    this.broker.admin.cut(connectionId, CUT_BY_DEBUGGER);
  }

  private find(kind: FaultKind, { on, connection, destinations }: Operation): Fault | undefined {
    // A stub has no socket to cut, and a fault on a send is meant for an application.
    if (connection.protocol === STUB_PROTOCOL && (on === 'send' || kind === 'cut')) return undefined;
    return this.armed.find(({ destination: wanted, clientId, ...fault }) => {
      if (fault.kind !== kind || fault.on !== on || (clientId && clientId !== connection.clientId)) return false;
      if (destinations.some(isAdvisory)) return false;
      return !wanted || destinations.some((destination) => this.broker.inspect.covers(wanted, destination));
    });
  }

  /** Lets the first matching fault of this kind take effect. `state` is null if the message goes no further. */
  private trigger(kind: FaultKind, operation: Operation, words: string, state?: null): Fault | undefined {
    const fault = this.find(kind, operation);
    if (!fault) return undefined;
    if (fault.once) this.armed = this.armed.filter((other) => other !== fault);
    this.hit(fault, operation, words, state);
    return fault;
  }

  private hit(fault: Fault, { connection, about }: Operation, words: string, state?: null): void {
    fault.hits++;
    this.history.note('fault', `fault: ${words}`, { ...about, clientId: connection.clientId }, state);
    this.changed();
  }
}

function ofMessage(on: FaultMoment, connection: ConnectionInfo, { destination, id }: Message): Operation {
  return { on, connection, destinations: membersOf(destination), about: { destination, messageId: id } };
}

function ofCommit(connection: ConnectionInfo, { id, sentTo, acknowledgedFrom }: TransactionSnapshot): Operation {
  const destinations = [...sentTo, ...acknowledgedFrom].map(({ destination }) => destination);
  return { on: 'commit', connection, destinations, about: { destination: destinations[0], transactionId: id } };
}
