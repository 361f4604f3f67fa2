import type * as vscode from 'vscode';
import type { EditorConnections } from '../mcp/sources';
import { readPasswords } from './connections/passwords';
import { readStored, withFullPaths } from './connections/stored';

/** The window's saved connections with their passwords. It is base64, since VS Code would fill in any `${…}` of it. */
export async function savedForAgents(secrets: vscode.SecretStorage): Promise<string> {
  const connections: EditorConnections = [];
  for (const stored of readStored().stored) {
    const profile = withFullPaths(stored.profile);
    connections.push({ profile, passwords: { ...stored.pasted, ...(await readPasswords(secrets, profile)) } });
  }
  return Buffer.from(JSON.stringify(connections)).toString('base64');
}
