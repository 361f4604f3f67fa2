import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';

/** The per-user folder that the editor and the command line share. */
export function homeFolder(): string {
  const { JMS_WORKBENCH_HOME, LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (JMS_WORKBENCH_HOME) return path.resolve(JMS_WORKBENCH_HOME);
  switch (process.platform) {
    case 'win32':
      return path.join(LOCALAPPDATA || path.join(homedir(), 'AppData', 'Local'), 'jms-workbench');
    case 'darwin':
      return path.join(homedir(), 'Library', 'Application Support', 'jms-workbench');
    default:
      return path.join(XDG_DATA_HOME || path.join(homedir(), '.local', 'share'), 'jms-workbench');
  }
}

export function defaultDataFolder(): string {
  return path.join(homeFolder(), 'default');
}

/** For a workspace that asks for a store of its own. It lies outside the workspace, so nobody commits it. */
export function workspaceDataFolder(workspacePath: string): string {
  const name = path
    .basename(workspacePath)
    .replace(/[^\w.-]+/g, '_')
    .slice(0, 24);
  const hash = createHash('sha256').update(workspacePath).digest('hex').slice(0, 8);
  return path.join(homeFolder(), 'workspaces', `${name}-${hash}`);
}
