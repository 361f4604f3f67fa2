import { type Destination, formatDestination, isAdvisory } from '../../../jms/destination';
import { countAll } from '../../core/bundles';
import { isOwn } from '../../core/clients';
import { findDestination } from '../../core/destinations';
import type { Client, Transaction } from '../../core/model';
import { CUT_BY_DEBUGGER } from '../faults';
import { holdersOf, openTransactions } from '../transactions';
import { counted } from '../../../jms/wording';
import type { Detector, Suspicion } from './board';
import { type Context, onDestination, PATIENCE_MS } from './context';

// A person who drives a session by hand takes their time and sees what they close, so our own
// connections are left out of both.

/** Receiving does not reach the broker, so a transaction that only receives may just be slow. */
const RECEIVING_PATIENCE_MS = 30_000;
/** A client that rolls back because it is closing says so in its very next command. */
const AT_ONCE_MS = 1000;

export function idleTransactions({ broker }: Context): Detector {
  return {
    *look() {
      for (const transaction of openTransactions(broker)) {
        const { id, client, sends, acknowledged, lastActiveAt, preparedAs } = transaction;
        const work = workOf(transaction);
        if ((client && isOwn(client)) || work.length === 0) continue;
        const patienceMs = sends.size + acknowledged > 0 ? PATIENCE_MS : RECEIVING_PATIENCE_MS;
        const prepared = preparedAs !== undefined;
        yield {
          id: `idle-transaction ${id}`,
          kind: 'idle-transaction',
          subjects: [{ kind: 'transaction', id }, ...work.map(({ destination }) => onDestination(destination))],
          title: prepared ? 'Prepared transaction left undecided' : 'Transaction left open',
          happened: `A transaction${client ? ` of ${client.clientId}` : ''} has been idle for more than ${patienceMs / 1000} s, with ${describe(work)}. Until it commits, nobody sees what it sent and nothing it received is dequeued.`,
          change: prepared
            ? 'Let the transaction manager recover it, or roll it back from here.'
            : 'Call session.commit() when the unit of work is done, or create the session without a transaction.',
          patienceMs,
          progress: lastActiveAt,
        };
      }
    },
  };
}

interface Work {
  destination: Destination;
  verb: 'sent to' | 'held from';
  count: number;
}

function workOf({ client, targets, acks }: Transaction): Work[] {
  const work: Work[] = Array.from(targets.values(), ({ destination, count }) => ({
    destination,
    verb: 'sent to',
    count,
  }));
  const received = Map.groupBy(acks, ({ destination }) => formatDestination(destination));
  for (const group of received.values()) {
    work.push({ destination: group[0]!.destination, verb: 'held from', count: countAll(group) });
  }
  // Without either, it was begun by a receive that its client has not acknowledged yet.
  for (const { destination, deliveries } of work.length === 0 ? holdersOf(client) : []) {
    work.push({ destination, verb: 'held from', count: deliveries.size });
  }
  return work.slice(0, 10);
}

function describe(work: Work[]): string {
  return work
    .map((part) => `${counted(part.count, 'message')} ${part.verb} ${formatDestination(part.destination)}`)
    .join(' and ');
}

/**
 * The Java client's `close()` rolls back by itself, with the same command as `rollback()`. Closing a
 * connection shows, since it ends its advisory consumer first. Closing a session looks just like a
 * rollback and then a close, so that counts only for a client that has never committed.
 */
export function closedWithoutCommit({ broker, board }: Context): Detector {
  const closing = new WeakSet<Client>();
  const committers = new WeakSet<Client>();
  const rollbacks = new WeakMap<Client, { at: number; work: Work[] }>();
  const reported = new Set<string>();
  const idOf = ({ destination, verb }: Work): string =>
    `closed-without-commit ${verb} ${formatDestination(destination)}`;

  const report = ({ clientId }: Client, work: Work[], how: string): void => {
    for (const id of reported) if (!board.remembers(id)) reported.delete(id);
    for (const part of work) {
      const { destination, verb } = part;
      const fate = verb === 'sent to' ? 'What it sent was discarded.' : 'What it received was not dequeued.';
      const finding: Suspicion = {
        id: idOf(part),
        kind: 'closed-without-commit',
        subjects: [onDestination(destination)],
        title: 'Transaction closed without commit',
        happened: `${clientId} ${how}, with ${describe([part])} and not committed. ${fate}`,
        change: 'Call session.commit() before closing: close() rolls back whatever is not committed.',
      };
      reported.add(finding.id);
      board.remember(finding.kind, finding.id, () => (findDestination(broker, destination) ? finding : undefined));
    }
  };
  const reportIfJustRolledBack = (client: Client, what: string): void => {
    const last = rollbacks.get(client);
    rollbacks.delete(client);
    if (!last || committers.has(client) || broker.clock.now() - last.at > AT_ONCE_MS) return;
    report(client, last.work, `has never committed, and closed its ${what} with a rollback, as close() does by itself`);
  };

  return {
    hears: ['consumer-closed', 'committed', 'rolled-back', 'session-closed', 'disconnected'],
    onEvent(event) {
      switch (event.type) {
        case 'consumer-closed':
          // The client's own advisory consumer lives in session -1.
          if (!isAdvisory(event.consumer.destination) || !event.consumer.id.includes(':-1:')) return;
          rollbacks.delete(event.consumer.client);
          return void closing.add(event.consumer.client);
        case 'committed':
          if (event.transaction.client) committers.add(event.transaction.client);
          for (const part of reported.size > 0 ? workOf(event.transaction) : []) {
            if (reported.delete(idOf(part))) board.forget(idOf(part));
          }
          return;
        case 'rolled-back': {
          const { transaction, cause } = event;
          const { client, doomed, xid } = transaction;
          if (!client || isOwn(client) || doomed !== undefined || cause?.includes(CUT_BY_DEBUGGER)) return;
          if (cause?.startsWith('its connection was lost')) {
            report(client, workOf(transaction), 'ended or lost its connection inside a transaction');
          } else if (cause?.startsWith('its connection was closed') || (cause === undefined && closing.has(client))) {
            report(client, workOf(transaction), 'closed its connection inside a transaction');
          } else if (cause === undefined && !xid && !committers.has(client)) {
            rollbacks.set(client, { at: broker.clock.now(), work: workOf(transaction) });
          }
          return;
        }
        case 'session-closed':
          return reportIfJustRolledBack(event.client, 'session');
        case 'disconnected':
          // A STOMP client's ABORT is always meant.
          if (event.cause !== undefined || event.client.link.protocol !== 'OpenWire') return;
          return reportIfJustRolledBack(event.client, 'connection');
        default:
      }
    },
  };
}
