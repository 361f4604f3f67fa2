import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** A Snap points XDG_DATA_HOME at a folder of its own, as in ~/snap/code/211/.local/share. */
const SNAP_DATA_HOME = /\/snap\/[^/]+\/[^/]+\/\.local\/share\/?$/;
const EDITOR_SNAPS = ['code', 'code-insiders', 'codium'];

/** A data folder below the per-user folder that the editor and the command line share. */
export function userDataFolder(...names: string[]): string {
  const { JMS_WORKBENCH_HOME, LOCALAPPDATA } = process.env;
  if (JMS_WORKBENCH_HOME) return path.resolve(JMS_WORKBENCH_HOME, ...names);
  const relative = path.join('jms-workbench', ...names);
  switch (process.platform) {
    case 'win32':
      return path.join(LOCALAPPDATA || path.join(homedir(), 'AppData', 'Local'), relative);
    case 'darwin':
      return path.join(homedir(), 'Library', 'Application Support', relative);
    default:
      return linuxDataFolder(relative);
  }
}

/**
 * New data folders go where they would without a Snap. One that version 0.1.0 made inside a Snap's folder
 * stays in use, and the command line looks for it there too.
 */
function linuxDataFolder(relative: string): string {
  const { XDG_DATA_HOME = '', XDG_DATA_HOME_VSCODE_SNAP_ORIG } = process.env;
  const standard = path.join(homedir(), '.local', 'share');
  const inSnap = SNAP_DATA_HOME.test(XDG_DATA_HOME);
  const dataHome = path.resolve((inSnap ? XDG_DATA_HOME_VSCODE_SNAP_ORIG : XDG_DATA_HOME) || standard);
  const snapDataHomes = [
    ...(inSnap ? [XDG_DATA_HOME] : []),
    ...(dataHome === standard ? EDITOR_SNAPS : []).map((snap) =>
      path.join(homedir(), 'snap', snap, 'current/.local/share'),
    ),
  ];
  const inSnapFolder = snapDataHomes.map((home) => path.join(home, relative)).find((folder) => existsSync(folder));
  return inSnapFolder ?? path.join(dataHome, relative);
}

/** Where each running broker of this user has a small file, by which commands find it from its URL. */
export function runningBrokersFolder(): string {
  return userDataFolder('running');
}
