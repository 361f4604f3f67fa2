import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Profile } from '../../bridge/external/profile';
import { messageOf } from '../../jms/errors';
import { type Entry, nameOfEntry, readEntry, withPathsFrom } from '../../operations/connections/entry';
import type { SettingId } from '../manifest';

// The setting that lists connections. People also write it by hand, so an entry we cannot read is left as it is.

const SETTING: SettingId = 'jms.connections';
export type Scope = 'user' | 'workspace';

export interface Stored extends Entry {
  scope: Scope;
}

export function readStored(): { stored: Stored[]; problems: string[] } {
  const stored: Stored[] = [];
  const problems: string[] = [];
  for (const scope of ['user', 'workspace'] as const) {
    for (const [index, entry] of entriesIn(scope).entries()) {
      try {
        const { profile, pasted } = readEntry(entry);
        if (stored.some((other) => other.profile.name === profile.name)) throw new Error('Another has the same name.');
        stored.push({ profile, scope, pasted });
      } catch (error) {
        problems.push(
          `Connection ${index + 1} of ${SETTING} in the ${scope} settings is left out. ${messageOf(error)}`,
        );
      }
    }
  }
  return { stored, problems };
}

/** Replaces the entry of that name, or adds one. Without a profile it removes the entry. */
export async function writeStored(scope: Scope, name: string | undefined, profile?: Profile): Promise<void> {
  const entries = [...entriesIn(scope)];
  const index = entries.findIndex((entry) => nameOfEntry(entry) === name && name !== undefined);
  entries.splice(index < 0 ? entries.length : index, 1, ...(profile ? [JSON.parse(JSON.stringify(profile))] : []));
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const target = scope === 'user' ? Global : Workspace;
  await vscode.workspace.getConfiguration().update(SETTING, entries.length > 0 ? entries : undefined, target);
}

/** The profile as it is used: a path may start with ~, or at the workspace folder. */
export function withFullPaths(profile: Profile): Profile {
  return withPathsFrom(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir(), profile);
}

function entriesIn(scope: Scope): unknown[] {
  if (scope === 'workspace' && !vscode.workspace.isTrusted) return [];
  const { globalValue, workspaceValue } = vscode.workspace.getConfiguration().inspect(SETTING) ?? {};
  return [(scope === 'user' ? globalValue : workspaceValue) ?? []].flat();
}
