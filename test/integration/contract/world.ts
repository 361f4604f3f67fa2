import { EmbeddedConnection } from '../../../src/bridge/embedded/connection.ts';
import { ExternalConnection } from '../../../src/bridge/external/connection.ts';
import type { Passwords, Profile } from '../../../src/bridge/external/profile.ts';
import type { Destination } from '../../../src/jms/destination.ts';
import { type Broker, cliPath, startBroker } from '../../support/broker.ts';
import { startJava } from '../../support/java.ts';
import { startArtemis, startFullActiveMq, startStockActiveMq } from '../../support/servers.ts';

export type World = Awaited<ReturnType<typeof startWorld>>;
export type TargetName = keyof World['targets'];

/** The servers that the whole suite shares. Tests run at the same time, so each uses destinations of its own. */
export async function startWorld(onStarted: (stop: () => unknown) => void) {
  const kept = async <T extends { stop(): unknown }>(starting: Promise<T>) => {
    const server = await starting;
    onStarted(() => server.stop());
    return server;
  };
  const starting = [
    kept(startBroker()),
    kept(startStockActiveMq()),
    kept(startFullActiveMq()),
    kept(startArtemis()),
    kept(startJava('contract.OtherSide').then((program) => ({ program, stop: () => program.kill() }))),
  ] as const;
  await Promise.allSettled(starting);
  const [embedded, stock, full, artemis, { program }] = await Promise.all(starting);

  let connections = 0;
  async function connect(profile: Omit<Profile, 'name'>, passwords: Passwords = {}) {
    const connection = new ExternalConnection({ name: `Broker ${++connections}`, ...profile }, async () => passwords);
    onStarted(() => connection.dispose());
    await connection.connect();
    return connection;
  }

  async function attach({ dataFolder }: Broker) {
    const connection = new EmbeddedConnection({ dataFolder, cliPath });
    onStarted(() => connection.dispose());
    await connection.attach();
    return connection;
  }

  const { user, password } = full.logins.admin;
  const connectToFull = (url: string, more: Partial<Profile> = {}) =>
    connect(
      { url, user, tls: { trustStore: full.certificates.trust.pem }, ...more },
      { password, jolokiaPassword: full.jolokia.password },
    );

  let asked: Promise<unknown> = Promise.resolve();
  /** Runs a command of OtherSide.java, and returns a line for each message. */
  const javaAt =
    (url: string) =>
    async (command: string, { name }: Destination) => {
      const answer = asked.then(() =>
        program.ask([url, user, url === full.url ? password : 'admin', command, name].join('\t')),
      );
      asked = answer.catch(() => {});
      const [status, ...lines] = (await answer).split('\t');
      if (status !== 'ok') throw new Error(status);
      return lines.filter(Boolean);
    };

  const jolokia = { url: full.jolokia.url, user: full.jolokia.user };
  const targets = {
    embedded: { connection: await attach(embedded), java: javaAt(embedded.url) },
    'embedded over STOMP': { connection: await connect({ url: embedded.stompUrl }), java: javaAt(embedded.url) },
    'stock ActiveMQ': { connection: await connect({ url: stock.url }), java: javaAt(stock.url) },
    'ActiveMQ over TLS': { connection: await connectToFull(full.sslUrl, { jolokia }), java: javaAt(full.url) },
    'ActiveMQ over STOMP': { connection: await connectToFull(full.stompUrl, { jolokia }), java: javaAt(full.url) },
    'ActiveMQ over a WebSocket': { connection: await connectToFull(full.wssUrl, { jolokia }), java: javaAt(full.url) },
    // Artemis sends no advisories, and a Java client that waits for them refuses to reply to a temporary queue.
    Artemis: {
      connection: await connect({ url: artemis.url }),
      java: javaAt(`${artemis.url}?jms.watchTopicAdvisories=false`),
    },
  };
  return { servers: { embedded, stock, full, artemis }, targets, connect, connectToFull, attach, kept };
}

export const OPENWIRE_TARGETS = ['embedded', 'stock ActiveMQ', 'ActiveMQ over TLS', 'Artemis'] as const;
export const STOMP_TARGETS = ['embedded over STOMP', 'ActiveMQ over STOMP', 'ActiveMQ over a WebSocket'] as const;
export const ALL_TARGETS = [...OPENWIRE_TARGETS, ...STOMP_TARGETS];
