import * as vscode from 'vscode';
import { type BrokerUrl, parseBrokerUrl } from '../../bridge/broker-url';
import { ConnectError } from '../../bridge/endpoint';
import { probe } from '../../bridge/messaging/probe';
import { withoutPasswords } from '../../bridge/url-options';
import { BROKER_FILES, findBrokers, problemIn } from '../../project/brokers';
import { isComposeFile } from '../../project/compose';
import { dotted } from '../../tree/text';
import type { Context } from '../context';
import { findProjectFiles, textOf } from '../project-files';
import { integerSetting } from '../settings';

export interface Suggestion {
  /** The URL without any password. */
  url: string;
  /** Not set when the user must first correct the URL: fill in a placeholder, or remove an option. */
  parsed?: BrokerUrl;
  userName?: string;
  password?: string;
  /** Where the URL was found. */
  origin: string;
  icon: string;
}

const SEARCH_MS = 10_000;

/** Brokers that the user probably means, and has not added yet. */
export async function findSuggestions(context: Context, cancelled: AbortSignal): Promise<Suggestion[]> {
  // Cancelling ends only the search: a URL can still be entered.
  const signal = AbortSignal.any([cancelled, AbortSignal.timeout(SEARCH_MS)]);
  const found = (await Promise.all([onOurPort(context, signal), inProjectFiles(context, signal)])).flat();
  // A broker that this window has not started leaves its address free for another.
  const known = context.connections.all().filter(({ startable, state }) => !startable || state.status === 'connected');
  const seen = new Set(known.map(({ url }) => sameHost(url)));
  return found.filter(({ url }) => !seen.has(sameHost(url)) && seen.add(sameHost(url)));
}

const sameHost = (url: string): string => url.replace('//localhost:', '//127.0.0.1:');

async function onOurPort({ broker }: Context, signal: AbortSignal): Promise<Suggestion[]> {
  if (broker.connection.identity || !vscode.workspace.isTrusted) return [];
  try {
    const url = `tcp://127.0.0.1:${integerSetting('jms.broker.openWirePort')}`;
    const parsed = parseBrokerUrl(url);
    await probe(parsed, { signal }).then(
      (opened) => opened.close(),
      (error: unknown) => {
        if (!(error instanceof ConnectError && error.step === 'login')) throw error;
      },
    );
    return [{ url, parsed, origin: "running on the embedded broker's port", icon: 'vm-active' }];
  } catch {
    return [];
  }
}

async function inProjectFiles({ report }: Context, signal: AbortSignal): Promise<Suggestion[]> {
  const uris = await findProjectFiles(BROKER_FILES, signal);
  const suggestions: Suggestion[] = [];
  for (const inFolder of Map.groupBy(uris, (uri) => vscode.Uri.joinPath(uri, '..').toString()).values()) {
    if (inFolder.some((uri) => isComposeFile(nameOf(uri)))) inFolder.push(vscode.Uri.joinPath(inFolder[0]!, '../.env'));
    const files = await Promise.all(inFolder.map(async (uri) => ({ name: nameOf(uri), text: await textOf(uri) })));
    for (const [index, file] of files.entries()) {
      const problem = problemIn(file);
      const path = vscode.workspace.asRelativePath(inFolder[index]!);
      if (problem) report.warn(`A broker in ${path} may be missing from the list. ${problem}`);
    }
    for (const { url, userName, password, profile, service, file } of findBrokers(files)) {
      const path = vscode.workspace.asRelativePath(inFolder.find((uri) => nameOf(uri) === file)!);
      const origin = dotted(profile && `profile ${profile}`, service && `service ${service}`, path);
      try {
        const parsed = parseBrokerUrl(url);
        suggestions.push({ url: parsed.url, parsed, userName, password, origin, icon: 'file' });
      } catch {
        // No correction makes a vm:// broker reachable: it lives inside the application.
        if (!/^vm:/i.test(url)) suggestions.push({ url: withoutPasswords(url), userName, origin, icon: 'file' });
      }
    }
  }
  return suggestions;
}

const nameOf = ({ path }: vscode.Uri): string => path.slice(path.lastIndexOf('/') + 1);
