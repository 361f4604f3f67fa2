import * as vscode from 'vscode';
import { parseBrokerUrl } from '../../bridge/broker-url';
import { ConnectError } from '../../bridge/endpoint';
import { findSpringBrokers } from '../../bridge/external/spring';
import { probe } from '../../bridge/messaging/probe';
import { MiB } from '../../jms/limits';
import { dotted } from '../../tree/text';
import type { Context } from '../context';
import { integerSetting } from '../settings';

export interface Suggestion {
  /** Has no password. It may have a placeholder for the user to fill in. */
  url: string;
  userName?: string;
  password?: string;
  /** Where it was found. */
  origin: string;
  icon: string;
}

const SPRING_FILES = '**/{application,bootstrap}{,-*}.{properties,yml,yaml}';
const BUILD_OUTPUT = '**/{node_modules,target,build,out,bin,.git}/**';
const MAX_FILES = 200;
const SEARCH_MS = 10_000;

/** Brokers that the user probably means, and has not added yet. */
export async function findSuggestions(context: Context, cancelled: AbortSignal): Promise<Suggestion[]> {
  // Cancelling ends only the search: a URL can still be entered.
  const signal = AbortSignal.any([cancelled, AbortSignal.timeout(SEARCH_MS)]);
  const found = (await Promise.all([onOurPort(context, signal), inSpringFiles(signal)])).flat();
  const known = context.connections.all().filter(({ id, state }) => id !== 'embedded' || state.status === 'connected');
  const seen = new Set(known.map(({ url }) => sameHost(url)));
  return found.filter(({ url }) => !seen.has(sameHost(url)) && seen.add(sameHost(url)));
}

const sameHost = (url: string): string => url.replace('//localhost:', '//127.0.0.1:');

async function onOurPort({ broker }: Context, signal: AbortSignal): Promise<Suggestion[]> {
  if (broker.connection.identity || !vscode.workspace.isTrusted) return [];
  try {
    const url = `tcp://127.0.0.1:${integerSetting('jms.broker.openWirePort')}`;
    await probe(parseBrokerUrl(url), { signal }).then(
      (opened) => opened.close(),
      (error: unknown) => {
        if (!(error instanceof ConnectError && error.step === 'login')) throw error;
      },
    );
    return [{ url, origin: "running on the embedded broker's port", icon: 'vm-active' }];
  } catch {
    return [];
  }
}

async function inSpringFiles(signal: AbortSignal): Promise<Suggestion[]> {
  const search = new vscode.CancellationTokenSource();
  signal.addEventListener('abort', () => search.cancel());
  const uris = await vscode.workspace.findFiles(SPRING_FILES, BUILD_OUTPUT, MAX_FILES, search.token);

  const suggestions: Suggestion[] = [];
  const sorted = uris.toSorted((a, b) => a.path.localeCompare(b.path));
  for (const inFolder of Map.groupBy(sorted, (uri) => vscode.Uri.joinPath(uri, '..').toString()).values()) {
    const files = await Promise.all(inFolder.map(async (uri) => ({ name: nameOf(uri), text: await textOf(uri) })));
    for (const { url, userName, password, profile, file } of findSpringBrokers(files)) {
      const path = vscode.workspace.asRelativePath(inFolder.find((uri) => nameOf(uri) === file)!);
      const origin = dotted(profile && `profile ${profile}`, path);
      try {
        const parsed = parseBrokerUrl(url);
        const login = { userName: parsed.userName ?? userName, password: parsed.password ?? password };
        suggestions.push({ url: parsed.url, ...login, origin, icon: 'file' });
      } catch {
        // Only the user knows a placeholder's value. The rest, such as vm://, is no broker that we can reach.
        const address = url.replace(/\/\/[^/]*@/g, '//').replace(/\?.*/s, '');
        if (address.includes('${')) suggestions.push({ url: address, userName, origin, icon: 'file' });
      }
    }
  }
  return suggestions;
}

const nameOf = ({ path }: vscode.Uri): string => path.slice(path.lastIndexOf('/') + 1);

/** A file that cannot be read suggests nothing. */
async function textOf(uri: vscode.Uri): Promise<string> {
  try {
    if ((await vscode.workspace.fs.stat(uri)).size > MiB) return '';
    return await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { uri });
  } catch {
    return '';
  }
}
