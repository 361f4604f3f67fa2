import { isDeepStrictEqual } from 'node:util';
import { ExternalConnection } from '../bridge/external/connection';
import type { Passwords, Profile } from '../bridge/external/profile';
import { messageOf } from '../jms/errors';
import { type OpenConnection, openConnection, type Target } from '../operations/connections/open';
import { findSavedConnection, listSavedConnections } from '../operations/connections/workspace';

/** One way to reach a broker. */
export interface Source {
  open(embeddedOnly: boolean): Promise<OpenConnection>;
  /** Runs before each call, and throws if the source must no longer be used. */
  check?(): void;
}

export interface SavedSource extends Source {
  name: string;
  url: string;
  readOnly: boolean;
}

/** The brokers that an agent can reach. They are fixed at the start: a call can choose one, but never name an address. */
export interface Sources {
  /** For a call that names no connection. */
  usual: Source;
  saved: SavedSource[];
  /** Why saved connections are left out. */
  problems: string[];
  passwords: (string | undefined)[];
}

/** What the extension passes in JMS_WORKBENCH_CONNECTIONS, as base64 of JSON, in place of the workspace's settings. */
export type EditorConnections = { profile: Profile; passwords: Passwords }[];

export function findSources(target: Target, env: NodeJS.ProcessEnv): Sources {
  const { saved, problems, passwords } =
    env.JMS_WORKBENCH_CONNECTIONS === undefined
      ? savedInWorkspace(process.cwd())
      : savedInEditor(JSON.parse(Buffer.from(env.JMS_WORKBENCH_CONNECTIONS, 'base64').toString()) as EditorConnections);
  const usual: Source =
    target.connection === undefined
      ? { open: (embeddedOnly) => openConnection(target, { embeddedOnly }) }
      : workspaceSource(target.connection, process.cwd(), target);
  const inEnvironment = Object.entries(env).flatMap(([name, value]) => (/^JMS_\w*PASSWORD$/.test(name) ? value : []));
  return { usual, saved, problems, passwords: [...passwords, ...inEnvironment] };
}

function savedInWorkspace(folder: string): Omit<Sources, 'usual'> {
  try {
    const { connections, problems } = listSavedConnections(folder);
    return {
      saved: connections.map((each) => ({ ...each, ...workspaceSource(each.name, folder) })),
      problems,
      passwords: connections.flatMap(({ name }) => Object.values(findSavedConnection(name, folder).pasted) as string[]),
    };
  } catch (error) {
    // A settings file that cannot be read must not keep an agent from the embedded broker.
    return { saved: [], problems: [messageOf(error)], passwords: [] };
  }
}

/** An agent can often edit the settings. So a change of them, such as a read-only mark that has gone, is not followed. */
function workspaceSource(name: string, folder: string, target: Target = {}): Source {
  const atStart = findSavedConnection(name, folder);
  const check = (): void => {
    if (isDeepStrictEqual(findSavedConnection(name, folder), atStart)) return;
    throw new Error(`The settings of "${name}" have changed. The user must restart this server to use them.`);
  };
  return {
    check,
    async open(embeddedOnly) {
      const opened = await openConnection({ ...target, connection: name }, { embeddedOnly, folder });
      try {
        check();
      } catch (error) {
        await opened.close();
        throw error;
      }
      return opened;
    },
  };
}

function savedInEditor(connections: EditorConnections): Omit<Sources, 'usual'> {
  const saved = connections.map(({ profile, passwords }): SavedSource => {
    const { name, url, user, readOnly = false } = profile;
    const open = async (): Promise<OpenConnection> => {
      // Trying without the password could lock the account.
      if (user && passwords.password === undefined) {
        throw new Error(
          `The editor has no password for ${name} yet. The user must connect to it in the sidebar first.`,
        );
      }
      const connection = new ExternalConnection(profile, async () => passwords);
      await connection.connect().catch(async (error: unknown) => {
        await connection.dispose();
        throw error;
      });
      return { connection, close: () => connection.dispose() };
    };
    return { name, url, readOnly, open };
  });
  return { saved, problems: [], passwords: connections.flatMap((each) => Object.values(each.passwords) as string[]) };
}
