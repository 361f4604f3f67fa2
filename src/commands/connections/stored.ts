import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import {
  checkTlsIsUsed,
  parseJolokiaUrl,
  type Passwords,
  type Profile,
  withPlainUrl,
} from '../../bridge/external/profile';
import { messageOf } from '../../jms/errors';
import type { SettingId } from '../manifest';

// The setting that lists connections. People also write it by hand, so an entry we cannot read is left as it is.

const SETTING: SettingId = 'jms.connections';
export type Scope = 'user' | 'workspace';

export interface Stored {
  /** The profile, with its URLs in their plain form and its paths as written. */
  profile: Profile;
  scope: Scope;
  /** The passwords that were written inside its URLs. */
  pasted: Passwords;
}

const text = z.optional(z.string());
const schema = z.strictObject({
  name: z.string().check(z.trim(), z.minLength(1)),
  url: z.string(),
  user: text,
  readOnly: z.optional(z.boolean()),
  jolokia: z.optional(z.strictObject({ url: z.string(), user: text })),
  tls: z.optional(z.strictObject({ trustStore: text, keyStore: text, keyFile: text, serverName: text })),
});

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
  const index = entries.findIndex((entry) => schema.safeParse(entry).data?.name === name && name !== undefined);
  entries.splice(index < 0 ? entries.length : index, 1, ...(profile ? [JSON.parse(JSON.stringify(profile))] : []));
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const target = scope === 'user' ? Global : Workspace;
  await vscode.workspace.getConfiguration().update(SETTING, entries.length > 0 ? entries : undefined, target);
}

/** The profile as it is used: a path may start with ~, or at the workspace folder. */
export function withFullPaths(profile: Profile): Profile {
  if (!profile.tls) return profile;
  const base = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const full = (file: string | undefined): string | undefined =>
    file && path.resolve(base, file.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, '.'));
  const { trustStore, keyStore, keyFile, serverName } = profile.tls;
  return {
    ...profile,
    tls: { trustStore: full(trustStore), keyStore: full(keyStore), keyFile: full(keyFile), serverName },
  };
}

function entriesIn(scope: Scope): unknown[] {
  if (scope === 'workspace' && !vscode.workspace.isTrusted) return [];
  const { globalValue, workspaceValue } = vscode.workspace.getConfiguration().inspect(SETTING) ?? {};
  return [(scope === 'user' ? globalValue : workspaceValue) ?? []].flat();
}

function readEntry(entry: unknown): Pick<Stored, 'profile' | 'pasted'> {
  const { data, error } = schema.safeParse(entry);
  if (!data) throw new Error(describe(error.issues[0]!));
  const jolokia = data.jolokia && parseJolokiaUrl(data.jolokia.url);
  const { profile, passwords } = withPlainUrl({
    ...data,
    jolokia: jolokia && { url: jolokia.url, user: jolokia.userName ?? data.jolokia?.user },
  });
  checkTlsIsUsed(profile);
  return { profile, pasted: { ...passwords, jolokiaPassword: jolokia?.password } };
}

function describe(issue: z.core.$ZodIssue): string {
  const where = issue.path.length > 0 ? `Its "${issue.path.join('.')}"` : 'It';
  if (issue.code === 'invalid_type') return `${where} must be of the type ${issue.expected}.`;
  if (issue.code !== 'unrecognized_keys') return `${where} must not be empty.`;
  if (issue.keys.some((key) => /password/i.test(key))) return 'Take its password out: you are asked when you connect.';
  return `${where} has the unknown key "${issue.keys[0]}".`;
}
