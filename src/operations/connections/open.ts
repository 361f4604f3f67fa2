import { isLoopback, parseBrokerUrl } from '../../bridge/broker-url';
import type { Connection } from '../../bridge/connection';
import { dataFolderOfUrl } from '../../bridge/embedded/find-by-url';
import { defaultDataFolder } from '../../bridge/embedded/folders';
import { isLoginRefusal } from '../../bridge/endpoint';
import {
  checkTlsIsUsed,
  mayUseControlSocket,
  parseJolokiaUrl,
  type Passwords,
  type Profile,
  usesTls,
  withPlainUrl,
} from '../../bridge/external/profile';
import type { TlsSettings } from '../../bridge/tls/options';
import { messageOf } from '../../jms/errors';

/** Names a broker by at most one of `url`, `data` and `connection`. With none, it is the embedded broker. */
export interface Target extends TlsSettings {
  url?: string;
  /** The data folder of a running embedded broker. */
  data?: string;
  /** The name of a connection that the workspace has saved. */
  connection?: string;
  jolokia?: string;
}

export interface OpenOptions {
  /** The operation's `embeddedOnly`. A running embedded broker is then always reached over its control socket. */
  embeddedOnly?: boolean;
  /** Where the search for the workspace's settings begins. */
  folder?: string;
  /** Has the logins, and JMS_URL. */
  env?: NodeJS.ProcessEnv;
}

export interface OpenConnection {
  connection: Connection;
  close(): Promise<void>;
}

/** A broker's address, and what to log in with. */
interface Access {
  profile: Profile;
  passwords: Passwords;
  /** Set if a password of the environment is not sent: the reason. */
  withheld?: string;
}

const PASSWORD_VARIABLES: [keyof Passwords, string][] = [
  ['password', 'JMS_PASSWORD'],
  ['jolokiaPassword', 'JMS_JOLOKIA_PASSWORD'],
  ['trustStorePassword', 'JMS_TRUST_STORE_PASSWORD'],
  ['keyStorePassword', 'JMS_KEY_STORE_PASSWORD'],
];

/** Connects to a broker. It never starts one. */
export async function openConnection(
  target: Target,
  { embeddedOnly = false, folder = process.cwd(), env = process.env }: OpenOptions = {},
): Promise<OpenConnection> {
  const { url, data, connection, jolokia, trustStore, keyStore, keyFile, serverName } = target;
  if ([url, data, connection].filter((given) => given !== undefined).length > 1) {
    throw new Error('Give only one of url, data and connection.');
  }
  if (url !== undefined) return open(accessByUrl(url, target, env), embeddedOnly);
  if (jolokia ?? trustStore ?? keyStore ?? keyFile ?? serverName) {
    throw new Error('Jolokia and TLS options need --url.');
  }
  if (connection !== undefined) return open(await savedAccess(connection, folder, env), embeddedOnly);
  return openEmbedded(data ?? (await dataFolderOfEnvironment(env)) ?? defaultDataFolder());
}

/** `run` sets JMS_URL. So do applications, and a command that names no broker must not reach their real one. */
async function dataFolderOfEnvironment({ JMS_URL }: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (!JMS_URL) return undefined;
  const dataFolder = await dataFolderOfUrl(JMS_URL);
  if (dataFolder || !/\/\/(localhost|127\.0\.0\.1|\[::1\]):/i.test(JMS_URL)) return dataFolder;
  // The broker of a `run` has gone. The editor's broker must not be reset in its place.
  throw new Error('No embedded broker is running at JMS_URL. Name a broker with --url, --data or --connection.');
}

function accessByUrl(url: string, target: Target, env: NodeJS.ProcessEnv): Access {
  const { trustStore, keyStore, keyFile, serverName } = target;
  const jolokia = target.jolokia === undefined ? undefined : parseJolokiaUrl(target.jolokia);
  const { profile, passwords: inUrl } = withPlainUrl({
    name: '',
    url,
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
  return { profile: { ...profile, name: profile.url }, passwords };
}

/**
 * Whoever can commit to a workspace decides where its connections point. So a login of the environment goes only to
 * this machine, or to a URL that JMS_PASSWORD_FOR names too. The passwords of key stores never leave this machine.
 */
async function savedAccess(name: string, folder: string, env: NodeJS.ProcessEnv): Promise<Access> {
  const { findSavedConnection } = await import('./workspace');
  const { profile: saved, pasted } = findSavedConnection(name, folder);
  const named = (env.JMS_PASSWORD_FOR ?? '').split(/\s+/).filter(Boolean).map(plainUrlOf);
  const isTrusted = (url: string | undefined): boolean => url !== undefined && (named.includes(url) || isLocal(url));
  const { url, jolokia } = saved;
  const profile = {
    ...saved,
    user: saved.user ?? (isTrusted(url) ? env.JMS_USER : undefined),
    jolokia: jolokia && {
      ...jolokia,
      user: jolokia.user ?? (isTrusted(jolokia.url) ? env.JMS_JOLOKIA_USER : undefined),
    },
  };
  const passwords = {
    password: (isTrusted(url) && env.JMS_PASSWORD) || pasted.password,
    jolokiaPassword: (isTrusted(jolokia?.url) && env.JMS_JOLOKIA_PASSWORD) || pasted.jolokiaPassword,
    trustStorePassword: env.JMS_TRUST_STORE_PASSWORD ?? pasted.trustStorePassword,
    keyStorePassword: env.JMS_KEY_STORE_PASSWORD ?? pasted.keyStorePassword,
  };
  const wanted = [env.JMS_PASSWORD && url, env.JMS_JOLOKIA_PASSWORD && jolokia?.url].filter((each) => !!each);
  if (wanted.every(isTrusted)) return { profile, passwords };
  const withheld = `Your password was not sent, since the workspace's settings chose the address. If you trust it, set JMS_PASSWORD_FOR to "${wanted.join(' ')}".`;
  return { profile, passwords, withheld };
}

function isLocal(url: string): boolean {
  if (!/^https?:/i.test(url)) return parseBrokerUrl(url).addresses.every(isLoopback);
  return isLoopback({ host: new URL(url).hostname });
}

function plainUrlOf(text: string): string {
  try {
    return /^https?:/i.test(text) ? parseJolokiaUrl(text).url : parseBrokerUrl(text).url;
  } catch (error) {
    throw new Error(`JMS_PASSWORD_FOR holds URLs with spaces between them. ${messageOf(error)}`, { cause: error });
  }
}

async function open(access: Access, embeddedOnly: boolean): Promise<OpenConnection> {
  const { profile } = access;
  const dataFolder = embeddedOnly || mayUseControlSocket(profile) ? await dataFolderOfUrl(profile.url) : undefined;
  if (!dataFolder) return openExternal(access);
  if (embeddedOnly || !(profile.user || usesTls(profile))) return openEmbedded(dataFolder, profile);

  // Messages are sent and received with the login and the TLS that were given, as an application's would be.
  const client = await openExternal(access);
  const embedded = await openEmbedded(dataFolder, profile).catch(async (error) => {
    await client.close();
    throw error;
  });
  return {
    connection: Object.assign(embedded.connection, { messaging: client.connection.messaging }),
    close: () => client.close().finally(embedded.close),
  };
}

async function openExternal({ profile, passwords, withheld }: Access): Promise<OpenConnection> {
  const { ExternalConnection } = await import('../../bridge/external/connection');
  const connection = new ExternalConnection(profile, async () => passwords);
  try {
    await connection.connect();
    const { problem } = connection.management;
    if (withheld && problem && profile.jolokia?.user && !passwords.jolokiaPassword) {
      throw new Error(`${problem}\n${withheld}`);
    }
  } catch (error) {
    await connection.dispose();
    throw withheld && isLoginRefusal(error) ? new Error(`${messageOf(error)}\n${withheld}`, { cause: error }) : error;
  }
  return { connection, close: () => connection.dispose() };
}

async function openEmbedded(dataFolder: string, profile?: Profile): Promise<OpenConnection> {
  const { EmbeddedConnection } = await import('../../bridge/embedded/connection');
  const connection = new EmbeddedConnection({ dataFolder, cliPath: process.argv[1]! });
  // Reports use the name that the user gave, and `perform` holds the read-only mark.
  if (profile) Object.assign(connection, { name: profile.name, readOnly: profile.readOnly ?? false });
  try {
    if (await connection.attach()) return { connection, close: async () => connection.dispose() };
    const { state } = connection;
    throw new Error(
      (state.status === 'disconnected' && state.problem) ||
        `No broker is running on ${connection.dataFolder}. Start one with "jms-workbench broker", or name another with --url.`,
    );
  } catch (error) {
    connection.dispose();
    throw error;
  }
}
