import { createHash } from 'node:crypto';
import path from 'node:path';
import { userDataFolder } from '../../system/user-folder';

export function defaultDataFolder(): string {
  return userDataFolder('default');
}

/** For a workspace that asks for a store of its own. It lies outside the workspace, so nobody commits it. */
export function workspaceDataFolder(workspacePath: string): string {
  const name = path
    .basename(workspacePath)
    .replace(/[^\w.-]+/g, '_')
    .slice(0, 24);
  const hash = createHash('sha256').update(workspacePath).digest('hex').slice(0, 8);
  return userDataFolder('workspaces', `${name}-${hash}`);
}
