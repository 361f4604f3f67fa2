import { createHash, timingSafeEqual } from 'node:crypto';
import { JmsError } from '../../jms/errors';
import { OWN_CONNECTION_PREFIX } from '../../jms/overview';
import { closeConsumer, type LastSeen } from './consumers';
import { dropDestination } from './destinations';
import { emit } from './events';
import { wakeConsumer } from './holds';
import type { Broker, Client, Link } from './model';
import { closeProducer } from './producers';
import { rollBack } from './transactions';

export interface Credentials {
  connectionId: string;
  clientId: string;
  userName: string | null;
  password: string | null;
  faultTolerant: boolean;
}

export function connect(broker: Broker, credentials: Credentials, link: Link): Client {
  const { connectionId, clientId, userName, faultTolerant } = credentials;
  checkLogin(broker, credentials);

  // A failover client can be back before we have noticed that its old socket is dead.
  const former = broker.clients.get(connectionId);
  if (former) {
    const cause = 'it reconnected on another socket';
    disconnect(broker, former, 'unknown', cause);
    former.link.cut(cause);
  }
  for (const other of broker.clients.values()) {
    if (other.clientId !== clientId) continue;
    const message = `Broker: localhost - Client: ${clientId} already connected from ${other.link.address}`;
    throw new JmsError('InvalidClientIDException', message);
  }

  const client: Client = {
    connectionId,
    clientId,
    userName,
    faultTolerant,
    link,
    connectedAt: broker.clock.now(),
    consumers: new Map(),
    producers: new Map(),
    temporaries: new Set(),
    storedBefore: faultTolerant ? broker.store.producerMarks(connectionId) : undefined,
  };
  broker.clients.set(connectionId, client);
  broker.everConnected ||= !isOwn(client);
  emit(broker, { type: 'connected', client });
  return client;
}

/** Whether it is a connection of JMS Workbench itself. */
export function isOwn(client: Client): boolean {
  return client.connectionId.startsWith(OWN_CONNECTION_PREFIX);
}

function checkLogin({ policy: { login } }: Broker, { userName, password }: Credentials): void {
  if (!login) return;
  const digest = (...parts: (string | null)[]): Buffer => createHash('sha256').update(JSON.stringify(parts)).digest();
  if (timingSafeEqual(digest(userName, password), digest(login.userName, login.password))) return;
  throw new JmsError('SecurityException', `User name [${userName}] or password is invalid.`);
}

/** `cause` is undefined after a goodbye. Harmless for a client that has already gone. */
export function disconnect(broker: Broker, client: Client, lastSeen: LastSeen, cause: string | undefined): void {
  if (broker.clients.get(client.connectionId) !== client) return;
  broker.journal.flush();
  // It may be back at once, to send the next message or to see what became of its commit.
  broker.longWrites.finish((transaction) => transaction.client === client);
  const how = cause === undefined ? 'its connection was closed' : `its connection was lost: ${cause}`;
  for (const transaction of [...broker.transactions.values()]) {
    // One that is still busy is committed, and waits for the disk.
    const open = transaction.preparedAs === undefined && !transaction.busy;
    if (transaction.client === client && open) rollBack(broker, transaction, how);
  }
  for (const consumer of [...client.consumers.values()]) closeConsumer(broker, consumer, lastSeen, how);
  for (const producer of [...client.producers.values()]) closeProducer(broker, producer);
  for (const state of [...client.temporaries]) {
    dropDestination(broker, state, 'its temporary queue ended with the connection that made it', client);
  }
  if (client.faultTolerant && cause === undefined) broker.store.forgetProducers(client.connectionId);
  broker.clients.delete(client.connectionId);
  emit(broker, { type: 'disconnected', client, cause });
}

/** Its link is no longer congested. */
export function resumeClient(broker: Broker, client: Client): void {
  for (const consumer of client.consumers.values()) wakeConsumer(broker, consumer);
  broker.requestTurn();
}
