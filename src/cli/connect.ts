import { parseBrokerUrl } from '../bridge/broker-url';
import type { Connection } from '../bridge/connection';
import { defaultDataFolder } from '../bridge/embedded/folders';
import { parseJolokiaUrl } from '../bridge/external/profile';
import type { ConnectOptions } from './connect-options';

/** Connects, does the work and lets go. It never starts a broker. */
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
  const { url, userName, password } = parseBrokerUrl(text);
  const jolokia = options.jolokia === undefined ? undefined : parseJolokiaUrl(options.jolokia);
  if (password || jolokia?.password) {
    const variable = password ? 'JMS_PASSWORD' : 'JMS_JOLOKIA_PASSWORD';
    throw new Error(`Other users can read a command line. Take the password out of the URL, and set ${variable}.`);
  }
  const user = userName ?? env.JMS_USER;
  if (env.JMS_PASSWORD && !user) throw new Error('JMS_PASSWORD is set, but JMS_USER is not.');

  const { ExternalConnection } = await import('../bridge/external/connection');
  const connection = new ExternalConnection(
    {
      name: url,
      url,
      user,
      tls: options,
      jolokia: jolokia && { url: jolokia.url, user: jolokia.userName ?? env.JMS_JOLOKIA_USER },
    },
    async () => ({
      password: env.JMS_PASSWORD,
      jolokiaPassword: env.JMS_JOLOKIA_PASSWORD,
      trustStorePassword: env.JMS_TRUST_STORE_PASSWORD,
      keyStorePassword: env.JMS_KEY_STORE_PASSWORD,
    }),
  );
  try {
    await connection.connect();
    return await work(connection);
  } finally {
    await connection.dispose();
  }
}
