import type { ConnectionInfo, Inspection, TransactionSnapshot } from '../../jms/broker-state';
import { type Destination, formatDestination, isAdvisory } from '../../jms/destination';
import { CUT_BY_DEBUGGER } from '../faults';
import { holdersOf, openTransactions } from '../transactions';
import { counted } from '../../jms/wording';
import type { Candidate, Detector } from './findings';
import { type Context, onDestination, PATIENCE_MS } from './context';

// Neither finding is raised for our own connections: a person who drives a session by hand takes
// their time, and sees what they close.

/** Receiving does not reach the broker, so a transaction that only receives may just be slow. */
const RECEIVING_PATIENCE_MS = 30_000;
/** A client that rolls back because it is closing says so in its very next command. */
const AT_ONCE_MS = 1000;

export function idleTransactions({ inspect }: Context): Detector {
  return {
    *look() {
      for (const transaction of openTransactions(inspect)) {
        const { id, connection, sent, acknowledged, lastActiveAt, prepared } = transaction;
        const work = workOf(inspect, transaction);
        if (connection?.own || work.length === 0) continue;
        const patienceMs = sent + acknowledged > 0 ? PATIENCE_MS : RECEIVING_PATIENCE_MS;
        yield {
          id: `idle-transaction ${id}`,
          kind: 'idle-transaction',
          subjects: [{ kind: 'transaction', id }, ...work.map(({ destination }) => onDestination(destination))],
          title: prepared ? 'Prepared transaction left undecided' : 'Transaction left open',
          happened: `A transaction${connection ? ` of ${connection.clientId}` : ''} has been idle for more than ${patienceMs / 1000} s, with ${describe(work)}. Until it commits, nobody sees what it sent and nothing it received is dequeued.`,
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

function workOf(inspect: Inspection, { connection, sentTo, acknowledgedFrom }: TransactionSnapshot): Work[] {
  const work: Work[] = [
    ...sentTo.map((part): Work => ({ ...part, verb: 'sent to' })),
    ...acknowledgedFrom.map((part): Work => ({ ...part, verb: 'held from' })),
  ];
  // A transaction with neither was begun by a receive that its client has not acknowledged yet.
  for (const { info, unacknowledged } of work.length === 0 ? holdersOf(inspect, connection) : []) {
    work.push({ destination: info.destination, verb: 'held from', count: unacknowledged });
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
export function closedWithoutCommit({ inspect, clock, findings }: Context): Detector {
  const closing = new WeakSet<ConnectionInfo>();
  const committers = new WeakSet<ConnectionInfo>();
  const rollbacks = new WeakMap<ConnectionInfo, { at: number; work: Work[] }>();
  const reported = new Set<string>();
  const idOf = ({ destination, verb }: Work): string =>
    `closed-without-commit ${verb} ${formatDestination(destination)}`;

  const report = ({ clientId }: ConnectionInfo, work: Work[], how: string): void => {
    for (const id of reported) if (!findings.remembers(id)) reported.delete(id);
    for (const part of work) {
      const { destination, verb } = part;
      const fate = verb === 'sent to' ? 'What it sent was discarded.' : 'What it received was not dequeued.';
      const finding: Candidate = {
        id: idOf(part),
        kind: 'closed-without-commit',
        subjects: [onDestination(destination)],
        title: 'Transaction closed without commit',
        happened: `${clientId} ${how}, with ${describe([part])} and not committed. ${fate}`,
        change: 'Call session.commit() before closing: close() rolls back whatever is not committed.',
      };
      reported.add(finding.id);
      findings.remember(finding.kind, finding.id, () => (inspect.destination(destination) ? finding : undefined));
    }
  };
  const reportIfJustRolledBack = (client: ConnectionInfo, what: string): void => {
    const last = rollbacks.get(client);
    rollbacks.delete(client);
    if (!last || committers.has(client) || clock.now() - last.at > AT_ONCE_MS) return;
    report(client, last.work, `has never committed, and closed its ${what} with a rollback, as close() does by itself`);
  };

  return {
    events: ['consumer-closed', 'committed', 'rolled-back', 'session-closed', 'disconnected'],
    onEvent(event) {
      switch (event.type) {
        case 'consumer-closed':
          // The client's own advisory consumer lives in session -1.
          if (!isAdvisory(event.consumer.info.destination) || !event.consumer.info.id.includes(':-1:')) return;
          rollbacks.delete(event.consumer.info.connection);
          return void closing.add(event.consumer.info.connection);
        case 'committed':
          if (event.transaction.connection) committers.add(event.transaction.connection);
          for (const part of reported.size > 0 ? workOf(inspect, event.transaction) : []) {
            if (reported.delete(idOf(part))) findings.forget(idOf(part));
          }
          return;
        case 'rolled-back': {
          const { transaction, cause } = event;
          const { connection: client, rollbackOnly, xa } = transaction;
          if (!client || client.own || rollbackOnly !== undefined || cause?.includes(CUT_BY_DEBUGGER)) return;
          if (cause?.startsWith('its connection was lost')) {
            report(client, workOf(inspect, transaction), 'ended or lost its connection inside a transaction');
          } else if (cause?.startsWith('its connection was closed') || (cause === undefined && closing.has(client))) {
            report(client, workOf(inspect, transaction), 'closed its connection inside a transaction');
          } else if (cause === undefined && !xa && !committers.has(client)) {
            rollbacks.set(client, { at: clock.now(), work: workOf(inspect, transaction) });
          }
          return;
        }
        case 'session-closed':
          return reportIfJustRolledBack(event.connection, 'session');
        case 'disconnected':
          // A STOMP client sends ABORT only on purpose.
          if (event.cause !== undefined || event.connection.protocol !== 'OpenWire') return;
          return reportIfJustRolledBack(event.connection, 'connection');
        default:
      }
    },
  };
}
