import type { Connection } from '../bridge/connection';
import { defaultDataFolder } from '../bridge/embedded/folders';
import { checkTlsIsUsed, parseJolokiaUrl, type Passwords, withPlainUrl } from '../bridge/external/profile';
import type { ConnectOptions } from './connect-options';

const PASSWORD_VARIABLES: [keyof Passwords, string][] = [
  ['password', 'JMS_PASSWORD'],
  ['jolokiaPassword', 'JMS_JOLOKIA_PASSWORD'],
  ['trustStorePassword', 'JMS_TRUST_STORE_PASSWORD'],
  ['keyStorePassword', 'JMS_KEY_STORE_PASSWORD'],
];

/** Connects, runs `work` and disconnects. It never starts a broker. */
export async function withConnection<T>(
  options: ConnectOptions,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  return options.url === undefined ? withEmbedded(options, work) : withExternal(options.url, options, work);
}

async function withEmbedded<T>(options: ConnectOptions, work: (connection: Connection) => Promise<T>): Promise<T> {
  const { data, jolokia, trustStore, keyStore, keyFile, serverName } = options;
  if (jolokia ?? trustStore ?? keyStore ?? keyFile ?? serverName)
    throw new Error('Jolokia and TLS options need --url.');
  const { EmbeddedConnection } = await import('../bridge/embedded/connection');
  const connection = new EmbeddedConnection({ dataFolder: data ?? defaultDataFolder(), cliPath: process.argv[1]! });
  try {
    if (await connection.attach()) return await work(connection);
    const { state, dataFolder } = connection;
    throw new Error(
      (state.status === 'disconnected' && state.problem) ||
        `No broker is running on ${dataFolder}. Start one with "jms-workbench broker", or name another with --url.`,
    );
  } finally {
    connection.dispose();
  }
}

async function withExternal<T>(
  text: string,
  options: ConnectOptions,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const { env } = process;
  const { trustStore, keyStore, keyFile, serverName } = options;
  const jolokia = options.jolokia === undefined ? undefined : parseJolokiaUrl(options.jolokia);
  const { profile, passwords: inUrl } = withPlainUrl({
    name: '',
    url: text,
    user: env.JMS_USER,
    tls: { trustStore, keyStore, keyFile, serverName },
    jolokia: jolokia && { url: jolokia.url, user: jolokia.userName ?? env.JMS_JOLOKIA_USER },
  });
  const passwords: Passwords = {};
  for (const [kind, variable] of PASSWORD_VARIABLES) {
    if (kind === 'jolokiaPassword' ? jolokia?.password : inUrl[kind]) {
      throw new Error(`Other users can read a command line. Take the password out of the URL, and set ${variable}.`);
    }
    passwords[kind] = env[variable];
  }
  if (passwords.password && !profile.user) throw new Error('JMS_PASSWORD is set, but JMS_USER is not.');
  checkTlsIsUsed(profile);

  const { ExternalConnection } = await import('../bridge/external/connection');
  const connection = new ExternalConnection({ ...profile, name: profile.url }, async () => passwords);
  try {
    await connection.connect();
    return await work(connection);
  } finally {
    await connection.dispose();
  }
}
