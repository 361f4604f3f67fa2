import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
// The package's main file loads its parts in a way that a bundler cannot follow.
import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser/lib/esm/main.js';
import { readUtf8 } from '../../files/scalars';
import { messageOf } from '../../jms/errors';
import { listOf } from '../../jms/wording';
import { type Entry, readEntry, withPathsFrom } from './entry';

const SETTING = 'jms.connections';

interface WorkspaceConnections {
  /** The settings file, if one has the setting. */
  file: string | undefined;
  entries: Entry[];
  /** Why each of the other entries is left out. */
  problems: string[];
}

export interface SavedConnection {
  name: string;
  /** Without a login or options. */
  url: string;
  user: string | null;
  readOnly: boolean;
}

/** The saved connections of the workspace that `folder` is in. Nothing in the result holds a password. */
export function listSavedConnections(folder = process.cwd()): { connections: SavedConnection[]; problems: string[] } {
  const { entries, problems } = readWorkspace(folder);
  const connections = entries.map(({ profile: { name, url, user = null, readOnly = false } }) => ({
    name,
    url,
    user,
    readOnly,
  }));
  return { connections, problems };
}

export function findSavedConnection(name: string, folder: string): Entry {
  const { file, entries, problems } = readWorkspace(folder);
  const found = entries.find(({ profile }) => profile.name === name.trim());
  if (found) return found;
  const names = listOf(entries.map(({ profile }) => `"${profile.name}"`));
  const where = file
    ? `${file} has no connection "${name}". It has ${names || 'none'}.`
    : `There is no connection "${name}": no .vscode/settings.json in or above ${folder} has ${SETTING}. The user settings are not read.`;
  throw new Error([where, ...problems].join('\n'));
}

/** Reads the nearest .vscode/settings.json that has the setting, from `folder` upward. */
function readWorkspace(folder: string): WorkspaceConnections {
  const file = path.resolve(folder, '.vscode', 'settings.json');
  const setting = existsSync(file) ? readSetting(file) : undefined;
  if (setting === undefined) {
    const parent = path.resolve(folder, '..');
    return parent === path.resolve(folder) ? { file: undefined, entries: [], problems: [] } : readWorkspace(parent);
  }
  const read: Entry[] = [];
  const problems: string[] = [];
  for (const [index, entry] of [setting ?? []].flat().entries()) {
    try {
      const { profile, pasted } = readEntry(entry);
      read.push({ profile: withPathsFrom(folder, profile), pasted });
    } catch (error) {
      problems.push(`Connection ${index + 1} in ${file} is left out. ${messageOf(error)}`);
    }
  }
  // Only one of two entries with the same name might be read-only, so neither is used.
  const byName = [...Map.groupBy(read, ({ profile }) => profile.name)];
  for (const [name, { length }] of byName) {
    if (length > 1) problems.push(`${length} connections in ${file} are named "${name}", so they are left out.`);
  }
  return { file, entries: byName.flatMap(([, same]) => (same.length === 1 ? same : [])), problems };
}

function readSetting(file: string): unknown {
  const text = readUtf8(readFileSync(file), file);
  const errors: ParseError[] = [];
  const settings = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) as {
    [SETTING]?: unknown;
    jms?: { connections?: unknown };
  } | null;
  // The parser goes on after an error, but what it skips could be a read-only mark.
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split(/\r\n?|\n/).length;
    const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    throw new Error(`${file}:${line}: This is not JSON: ${cause.toLowerCase()}.`);
  }
  return settings?.[SETTING] ?? settings?.jms?.connections;
}
