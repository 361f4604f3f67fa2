import type { ConnectionInfo, Inspection, TransactionSnapshot } from '../../jms/broker-state';
import { type Destination, formatDestination, isAdvisory } from '../../jms/destination';
import { BoundedMap } from '../../system/bounded-map';
import { CUT_BY_DEBUGGER } from '../faults';
import { holdersOf, openTransactions } from '../transactions';
import { counted } from '../../jms/wording';
import type { Candidate, Detector } from './findings';
import { adviceFor } from './advice';
import { type Context, isLostConnection, onDestination, PATIENCE_MS } from './context';

// Neither finding is raised for our own connections: a person who drives a session by hand takes
// their time, and sees what they close.

/** A transaction whose connection holds a message may be that of a slow listener. */
const RECEIVING_PATIENCE_MS = 60_000;
/** An application that has committed before has not forgotten how, so it is slow or stuck. */
const COMMITTER_PATIENCE_MS = 300_000;
/** A client that rolls back because it is closing says so in its very next command. */
const AT_ONCE_MS = 1000;
/** A transaction manager polls again, and a failover client reconnects, within this time. */
const COMES_BACK_MS = 3000;
/** An application with this many connections opens one for each unit of work. */
const CONNECTION_PER_USE = 3;
const MOST_FOLLOWED = 1000;

export function idleTransactions({ inspect, applications, nameOf }: Context): Detector {
  /** The ids of the applications that have committed a receive. */
  const committers = new BoundedMap<string, true>(MOST_FOLLOWED);
  const patienceFor = (transaction: TransactionSnapshot): number => {
    const { connection } = transaction;
    if (!connection || !mayBeListening(inspect, transaction)) return PATIENCE_MS;
    return committers.has(applications.of(connection).id) ? COMMITTER_PATIENCE_MS : RECEIVING_PATIENCE_MS;
  };
  return {
    on: {
      committed({ transaction: { connection, acknowledged } }) {
        const id = acknowledged > 0 && connection && applications.of(connection).id;
        if (id && !committers.has(id)) committers.set(id, true);
      },
    },
    *look() {
      for (const transaction of openTransactions(inspect)) {
        const { id, connection, lastActiveAt, prepared } = transaction;
        const work = workOf(inspect, transaction);
        if (connection?.own || work.length === 0) continue;
        const patienceMs = patienceFor(transaction);
        const mayBeSlow = !prepared && patienceMs > PATIENCE_MS;
        yield {
          id: `idle-transaction ${id}`,
          kind: 'idle-transaction',
          subjects: [{ kind: 'transaction', id }, ...work.map(({ destination }) => onDestination(destination))],
          title: prepared
            ? 'Prepared transaction left undecided'
            : mayBeSlow
              ? 'Transaction open for a long time'
              : 'Transaction left open',
          happened: `A transaction${connection ? ` of ${nameOf(connection)}` : ''} has been idle for more than ${patienceMs / 1000} s, with ${describe(work)}. Until it commits, nobody sees what it sent and nothing it received is dequeued.`,
          change: prepared
            ? 'Let the transaction manager recover it, or roll it back from here.'
            : mayBeSlow
              ? slowOrUncommitted(connection)
              : `${adviceFor(connection).commitOrDropTransaction} If the program is still at work, nothing is wrong.`,
          clients: [connection],
          patienceMs,
          progress: lastActiveAt,
        };
      }
    },
  };
}

function slowOrUncommitted(connection: ConnectionInfo | undefined): string {
  return `This may be a slow listener, and then nothing is wrong. If it has finished with its message: ${adviceFor(connection).commitOrDropTransaction}`;
}

/** Whether the transaction may be that of a listener which is still handling its message. */
function mayBeListening(inspect: Inspection, { connection, acknowledged }: TransactionSnapshot): boolean {
  return acknowledged === 0 && holdersOf(inspect, connection).length > 0;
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

/** What an application has done so far, which tells a rollback that it meant from one that `close()` made. */
interface Conduct {
  connections: number;
  hasCommitted: boolean;
  /** How often it has rolled back nothing but sends, and closed at once. */
  discards: number;
  /** How many consumers it has opened. */
  consumers: number;
}

type Wording = Pick<Candidate, 'title' | 'happened' | 'change' | 'patienceMs'>;

/**
 * The Java client's `close()` rolls back by itself, with the same command as `rollback()`. Closing a
 * connection shows, since it ends its advisory consumer first. Closing a session looks just like a
 * rollback and then a close, so that counts only for an application that never commits and does not try again.
 */
export function closedWithoutCommit({ inspect, clock, findings, applications, nameOf }: Context): Detector {
  const closing = new WeakSet<ConnectionInfo>();
  const committers = new WeakSet<ConnectionInfo>();
  const rollbacks = new WeakMap<ConnectionInfo, { at: number; work: Work[] }>();
  /** By application id. */
  const conducts = new BoundedMap<string, Conduct>(MOST_FOLLOWED);
  /** By connection id: the transaction that was open when the socket was lost, and whether its client came back. */
  const interrupted = new BoundedMap<string, { transactionId: string; reconnected: boolean }>(MOST_FOLLOWED);
  const reported = new Set<string>();
  const idOf = ({ destination, verb }: Work): string =>
    `closed-without-commit ${verb} ${formatDestination(destination)}`;
  const conductOf = (client: ConnectionInfo): Conduct => {
    const { id } = applications.of(client);
    const conduct = conducts.get(id) ?? { connections: 0, hasCommitted: false, discards: 0, consumers: 0 };
    conducts.set(id, conduct);
    return conduct;
  };

  /** `word` gets the end of a sentence about the work, and returns undefined once there is nothing to report. */
  const report = (client: ConnectionInfo, work: Work[], word: (undone: string) => Wording | undefined): void => {
    for (const id of reported) if (!findings.remembers(id)) reported.delete(id);
    for (const part of work) {
      const { destination, verb } = part;
      const id = idOf(part);
      const fate = verb === 'sent to' ? 'What it sent was discarded.' : 'What it received was not dequeued.';
      reported.add(id);
      findings.remember('closed-without-commit', id, () => {
        const wording = inspect.destination(destination) && word(`with ${describe([part])} and not committed. ${fate}`);
        const subjects = [onDestination(destination)];
        return wording && { id, kind: 'closed-without-commit', subjects, clients: [client], ...wording };
      });
    }
  };

  const onClosed = (client: ConnectionInfo, work: Work[]): void =>
    report(client, work, (undone) => ({
      title: 'Transaction closed without commit',
      happened: `${nameOf(client)} closed its connection inside a transaction, ${undone}`,
      change: adviceFor(client).commitBeforeClosing,
    }));

  const onLost = (client: ConnectionInfo, transaction: TransactionSnapshot): void => {
    const loss = { transactionId: transaction.id, reconnected: false };
    interrupted.set(client.connectionId, loss);
    const idleMs = clock.now() - transaction.lastActiveAt;
    // A listener that commits, and is killed at work, loses nothing: its message is delivered again.
    const isRedone = conductOf(client).hasCommitted && holdersOf(inspect, client).length > 0;
    if (isRedone && !client.faultTolerant) return;
    const mayBeSlow = mayBeListening(inspect, transaction);
    const wasLeftOpen =
      !isRedone &&
      idleMs > (mayBeSlow ? RECEIVING_PATIENCE_MS : PATIENCE_MS) &&
      !findings.debuggedSince(transaction.lastActiveAt);
    report(client, workOf(inspect, transaction), (undone) => {
      const title = 'Connection lost inside a transaction';
      if (loss.reconnected) {
        // A transaction that the client has replayed may still commit.
        const isReplayed = inspect.transactions().some(({ id }) => id === transaction.id);
        return {
          title,
          happened: `${nameOf(client)} lost its connection inside a transaction, ${undone} It has reconnected, but the transaction was rolled back.`,
          change: 'Catch the TransactionRolledBackException of the commit, and do the whole unit of work again.',
          patienceMs: isReplayed ? Infinity : 0,
        };
      }
      if (wasLeftOpen) {
        return {
          title: mayBeSlow ? title : 'Transaction left open',
          happened: `${nameOf(client)} left a transaction idle for ${Math.round(idleMs / 1000)} s and then ended or lost its connection, ${undone}`,
          change: mayBeSlow ? slowOrUncommitted(client) : adviceFor(client).commitOrDropTransaction,
        };
      }
      return {
        title,
        happened: `${nameOf(client)} ended or lost its connection inside a transaction, ${undone}`,
        change:
          'If the socket broke or the program was killed, do the whole unit of work again on a new connection. A program that ends by itself must end its transaction first.',
        patienceMs: isRedone ? Infinity : client.faultTolerant ? COMES_BACK_MS : 0,
      };
    });
  };

  const reportIfJustRolledBack = (client: ConnectionInfo, what: string): void => {
    const last = rollbacks.get(client);
    rollbacks.delete(client);
    if (!last || clock.now() - last.at > AT_ONCE_MS || !adviceFor(client).closeRollsBack) return;
    const conduct = conductOf(client);
    if (last.work.every(({ verb }) => verb === 'sent to')) conduct.discards++;
    const { consumers } = conduct;
    const isManaged = (): boolean => conduct.consumers > consumers || conduct.connections >= CONNECTION_PER_USE;
    const isMeant = (): boolean => conduct.hasCommitted || (isManaged() && conduct.discards < CONNECTION_PER_USE);
    if (isMeant()) return;
    report(client, last.work, (undone) =>
      isMeant()
        ? undefined
        : {
            title: 'Transaction closed without commit',
            happened: `${nameOf(client)} has never committed, and closed its ${what} with a rollback, as close() does by itself, ${undone}`,
            change: `${adviceFor(client).commitBeforeClosing} A rollback just before closing looks the same.`,
            patienceMs: COMES_BACK_MS,
          },
    );
  };

  const onRolledBack = (transaction: TransactionSnapshot, cause: string | undefined): void => {
    const { id, connection: client, rollbackOnly, xa } = transaction;
    if (!client || client.own || rollbackOnly !== undefined || cause?.includes(CUT_BY_DEBUGGER)) return;
    if (interrupted.get(client.connectionId)?.transactionId === id) return;
    if (isLostConnection(cause)) {
      onLost(client, transaction);
    } else if (cause?.startsWith('its connection was closed') || (cause === undefined && closing.has(client))) {
      onClosed(client, workOf(inspect, transaction));
    } else if (cause === undefined && !xa && !committers.has(client)) {
      rollbacks.set(client, { at: clock.now(), work: workOf(inspect, transaction) });
    }
  };

  return {
    on: {
      connected({ connection }) {
        const loss = interrupted.get(connection.connectionId);
        if (loss) loss.reconnected = true;
        else conductOf(connection).connections++;
      },
      'consumer-opened'({ consumer: { info } }) {
        if (!isAdvisory(info.destination)) conductOf(info.connection).consumers++;
      },
      'consumer-closed'({ consumer: { info } }) {
        // The client's own advisory consumer lives in session -1.
        if (!isAdvisory(info.destination) || !info.id.includes(':-1:')) return;
        rollbacks.delete(info.connection);
        closing.add(info.connection);
      },
      committed({ transaction }) {
        const { connection } = transaction;
        if (connection && !committers.has(connection)) {
          committers.add(connection);
          conductOf(connection).hasCommitted = true;
        }
        for (const part of reported.size > 0 ? workOf(inspect, transaction) : []) {
          if (reported.delete(idOf(part))) findings.forget(idOf(part));
        }
      },
      'rolled-back': ({ transaction, cause }) => onRolledBack(transaction, cause),
      'session-closed': ({ connection }) => reportIfJustRolledBack(connection, 'session'),
      disconnected({ connection, cause }) {
        if (cause === undefined) reportIfJustRolledBack(connection, 'connection');
      },
    },
  };
}
