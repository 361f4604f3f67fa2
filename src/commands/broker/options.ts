import * as vscode from 'vscode';
import type { StartOptions } from '../../bridge/embedded/connection';
import { certificateFolder } from '../../bridge/embedded/certificate-folder';
import { defaultDataFolder, workspaceDataFolder } from '../../bridge/embedded/folders';
import { isLoopbackHost } from '../../system/loopback';
import type { SettingId } from '../manifest';
import { booleanSetting, integerSetting, isSet, textSetting, textsSetting } from '../settings';
import { input, required } from '../ui/prompts';
import { configSource } from './config-file';

type Login = NonNullable<StartOptions['login']>;

const LOGIN_SECRET = 'jms.broker.login';

/** Undefined unless the workspace asks for a store of its own. */
export function ownDataFolder(): string | undefined {
  const { workspaceFile, workspaceFolders } = vscode.workspace;
  const workspace = workspaceFile?.scheme === 'file' ? workspaceFile : workspaceFolders?.[0]?.uri;
  return workspace && textSetting('jms.broker.store') === 'workspace'
    ? workspaceDataFolder(workspace.fsPath)
    : undefined;
}

export const dataFolder = (): string => ownDataFolder() ?? defaultDataFolder();

/** The start options from the settings. It asks the user for a login if one is needed and none is stored. */
export async function startOptions(secrets: vscode.SecretStorage): Promise<StartOptions> {
  return {
    host: listenAddress(),
    openWirePort: givenPort('jms.broker.openWirePort'),
    stompPort: booleanSetting('jms.broker.stompEnabled') ? givenPort('jms.broker.stompPort') : null,
    wsPort: integerSetting('jms.broker.wsPort') || undefined,
    tlsPort: integerSetting('jms.broker.tlsPort') || undefined,
    certificateFolder: certificateFolder(),
    allowedOrigins: textsSetting('jms.broker.allowedOrigins'),
    config: configSource(),
    like: (['classic', 'artemis'] as const).find((like) => like === textSetting('jms.broker.like')),
    deadLetterPrefix: textSetting('jms.broker.deadLetterPrefix') || undefined,
    deadLetterSuffix: textSetting('jms.broker.deadLetterSuffix') || undefined,
    diskLimitMiB: integerSetting('jms.broker.diskLimitMiB') || undefined,
    login: needsLogin() ? ((await keptLogin(secrets)) ?? (await askForLogin(secrets))) : undefined,
  };
}

const listenAddress = (): string => textSetting('jms.broker.listenAddress') || '127.0.0.1';
export const needsLogin = (): boolean => !isLoopbackHost(listenAddress());

/** Only a port that the user has set wins over a configuration file's. */
const givenPort = (id: SettingId): number | undefined => (isSet(id) ? integerSetting(id) : undefined);

export async function askForLogin(secrets: vscode.SecretStorage): Promise<Login> {
  const title = 'Broker Login';
  const userName = await input({
    title,
    prompt: 'The user name that clients must give when the broker listens beyond loopback',
    value: (await keptLogin(secrets))?.userName,
    parse: required('a user name'),
  });
  const password = await input({
    title,
    prompt: `The password for ${userName}. It is kept in VS Code's secret storage`,
    password: true,
    parse: (text) => required('a password')(text) && text,
  });
  await secrets.store(LOGIN_SECRET, JSON.stringify({ userName, password }));
  return { userName, password };
}

async function keptLogin(secrets: vscode.SecretStorage): Promise<Login | undefined> {
  const kept = await secrets.get(LOGIN_SECRET);
  return kept === undefined ? undefined : (JSON.parse(kept) as Login);
}
