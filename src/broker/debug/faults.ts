import {
  type Fault,
  type FaultKind,
  type FaultMoment,
  FAULTS,
  type FaultSettings,
  LONGEST_DELAY_MS,
} from '../../jms/debugging';
import { type Destination, formatDestination, isAdvisory, membersOf } from '../../jms/destination';
import { JmsError } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { CANNOT_CRASH } from '../control/protocol';
import type { Backlog } from '../core/backlog';
import { ownMessageId, submit } from '../core/change';
import { resumeClient } from '../core/clients';
import { covers, findDestination } from '../core/destinations';
import type { BrokerEvent } from '../core/events';
import { wake } from '../core/holds';
import type { Broker, Client, Delivery, Reader, Transaction } from '../core/model';
import type { About, History } from './history/history';

/** Why a client lost its connection, if that was our doing. */
export const CUT_BY_DEBUGGER = 'the debugger cut it';

/** Kills the process, having started another that is told the cause and takes over these faults. */
export type Crash = (cause: string, faults: FaultSettings[]) => void;

/** A send, a commit or a delivery, as a fault sees it. */
interface Operation {
  on: FaultMoment;
  client: Client;
  destinations: Destination[];
  about: About;
}

export class Faults {
  private readonly broker: Broker;
  private readonly history: History;
  private readonly changed: () => void;
  private readonly kill: Crash | undefined;
  private armed: Fault[] = [];
  private lastId = 0;
  /** By the time a commit is answered, its transaction has forgotten where it sent. */
  private readonly commits = new WeakMap<Transaction, Operation>();
  /** For a delay: up to which key a backlog's messages have a timer, and up to which it has run out. */
  private readonly lags = new WeakMap<Fault, WeakMap<Backlog, { timed: number; served: number }>>();
  /** Keys of messages that have their copy, since one that was only prefetched is dispatched afresh. */
  private readonly duplicated = new Set<number>();
  /** What sends each reply that is being delayed, with the id of its fault. */
  private readonly lateReplies = new Map<() => void, string>();

  constructor(broker: Broker, history: History, changed: () => void, kill: Crash | undefined) {
    this.broker = broker;
    this.history = history;
    this.changed = changed;
    this.kill = kill;
  }

  get any(): boolean {
    return this.armed.length > 0;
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
    const id = `${this.broker.id.slice(-8)}.${++this.lastId}`;
    const fault = { id, kind, on, destination, clientId, once, delayMs, hits: 0, description };
    this.armed.push(fault);
    this.lags.set(fault, new WeakMap());
    return fault;
  }

  /** Without an id, all of them. */
  remove(id?: string): void {
    this.armed = this.armed.filter((fault) => id !== undefined && fault.id !== id);
    if (!this.any) this.duplicated.clear();
    // Some may be waiting out a delay.
    for (const [answerNow, faultId] of this.lateReplies) if (id === undefined || faultId === id) answerNow();
    for (const client of this.broker.clients.values()) resumeClient(this.broker, client);
    this.changed();
  }

  checkCanCrash(): void {
    if (!this.kill) throw new JmsError('IllegalStateException', CANNOT_CRASH);
  }

  crash(cause: string): void {
    this.kill?.(cause, this.armed);
  }

  cut(connectionId: string): void {
    const client = this.broker.clients.get(connectionId);
    if (!client) throw new JmsError('IllegalStateException', 'That client is no longer connected.');
    this.history.note('fault', 'the debugger cut its connection', { clientId: client.clientId });
    client.link.cut(CUT_BY_DEBUGGER);
  }

  beforeSend(client: Client, message: Message): void {
    this.before(ofMessage('send', client, message));
  }

  beforeCommit(transaction: Transaction): void {
    const { client, id, targets, acks } = transaction;
    if (!client) return;
    const acknowledged = new Map(Array.from(acks, ({ destination }) => [formatDestination(destination), destination]));
    const destinations = [...Array.from(targets.values(), ({ destination }) => destination), ...acknowledged.values()];
    const about = { destination: destinations[0], transactionId: id };
    const commit: Operation = { on: 'commit', client, destinations, about };
    this.commits.set(transaction, commit);
    this.before(commit);
  }

  private before(operation: Operation): void {
    const { on, client } = operation;
    const crash = this.strike('crash', operation, `the broker crashed before the ${on} was stored`);
    if (crash) this.crash(`the fault "${crash.description}" struck ${client.clientId}`);
    if (this.strike('cut', operation, `the connection was cut before the ${on} was stored`, null)) {
      client.link.cut(CUT_BY_DEBUGGER);
    } else if (!this.strike('fail', operation, `the ${on} was made to fail, and nothing was stored`, null)) {
      return;
    }
    throw new JmsError('JMSException', `A fault armed in the JMS Workbench debugger failed this ${on}.`);
  }

  reply(client: Client, to: Message | Transaction, answer: () => void): void {
    const operation = 'sends' in to ? this.commits.get(to) : ofMessage('send', client, to);
    if (!operation) return answer();
    const { on } = operation;
    const lost = `the ${on} was stored, but the socket was closed before the reply: the client sees a failure, yet the ${on} stands`;
    if (this.strike('lose-reply', operation, lost)) return client.link.cut(CUT_BY_DEBUGGER);
    const delay = this.strike('delay', operation, `the ${on} was stored, and its reply delayed`);
    if (!delay) return answer();
    const answerNow = (): void => {
      cancel();
      this.lateReplies.delete(answerNow);
      answer();
    };
    const cancel = this.broker.clock.after(delay.delayMs!, answerNow);
    this.lateReplies.set(answerNow, delay.id);
  }

  /** The dispatch gate. One timer serves all that has arrived, so a delay adds latency without thinning the flow. */
  lets({ consumer, backlog }: Reader, key: number, message: Message): boolean {
    const operation = ofMessage('delivery', consumer.client, message);
    const fault = this.find('delay', operation);
    if (!fault) return true;
    const lags = this.lags.get(fault)!;
    const lag = lags.get(backlog) ?? { timed: 0, served: 0 };
    lags.set(backlog, lag);
    const upTo = fault.once ? key : backlog.lastKey;
    if (upTo > lag.timed && !(fault.once && fault.hits > 0)) {
      if (key > lag.timed) this.hit(fault, operation, `its delivery was delayed by ${fault.delayMs} ms`);
      lag.timed = upTo;
      this.broker.clock.after(fault.delayMs!, () => {
        lag.served = upTo;
        if (fault.once) this.remove(fault.id);
        wake(this.broker, backlog);
      });
    }
    return key <= lag.served || key > lag.timed;
  }

  onEvent(event: BrokerEvent): void {
    if (event.type === 'settled') for (const { key } of event.deliveries) this.duplicated.delete(key);
    if (event.type !== 'dispatched') return;
    const { delivery, message, redeliveries } = event;
    const { client } = delivery.consumer!;
    const operation = ofMessage('delivery', client, message);
    const fresh = redeliveries === 0 && !this.duplicated.has(delivery.key);
    if (fresh && this.strike('duplicate', operation, 'a copy with the same JMSMessageID will be delivered too')) {
      this.duplicate(delivery, message);
    }
    // The dispatch is written when this tick ends, and these come after it.
    const crash = this.strike('crash', operation, 'the broker crashed after the delivery');
    if (crash) process.nextTick(() => this.crash(`the fault "${crash.description}" struck ${client.clientId}`));
    if (this.strike('cut', operation, 'the connection was cut after the delivery, before any acknowledgement')) {
      process.nextTick(() => client.link.cut(CUT_BY_DEBUGGER));
    }
  }

  /** A `failover:` client rejects a producer and sequence that it has seen. The copy has others, under the same text. */
  private duplicate({ backlog, key }: Delivery, original: Message): void {
    const { broker } = this;
    if (this.any) this.duplicated.add(key);
    const id = { ...ownMessageId(broker), text: formatMessageId(original.id) };
    const message = { ...original, id, redeliveries: 1 };
    const state = findDestination(broker, message.destination);
    submit(broker, { placements: [{ message, state, backlogs: [backlog] }] }, () => {});
  }

  private find(kind: FaultKind, { on, client, destinations }: Operation): Fault | undefined {
    return this.armed.find(({ destination: wanted, clientId, ...fault }) => {
      if (fault.kind !== kind || fault.on !== on || (clientId && clientId !== client.clientId)) return false;
      if (destinations.some(isAdvisory)) return false;
      return !wanted || destinations.some((destination) => covers(wanted, destination));
    });
  }

  /** `state` is null if the message goes no further. */
  private strike(kind: FaultKind, operation: Operation, words: string, state?: null): Fault | undefined {
    const fault = this.find(kind, operation);
    if (!fault) return undefined;
    if (fault.once) this.armed = this.armed.filter((other) => other !== fault);
    this.hit(fault, operation, words, state);
    return fault;
  }

  private hit(fault: Fault, { client, about }: Operation, words: string, state?: null): void {
    fault.hits++;
    this.history.note('fault', `fault: ${words}`, { ...about, clientId: client.clientId }, state);
    this.changed();
  }
}

function ofMessage(on: FaultMoment, client: Client, { destination, id }: Message): Operation {
  return { on, client, destinations: membersOf(destination), about: { destination, messageId: id } };
}
