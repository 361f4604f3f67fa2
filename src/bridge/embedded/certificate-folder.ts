import path from 'node:path';
import { defaultDataFolder } from './folders';

/** The development certificate lies beside the data folders, so every broker of this user has the same one. */
export function certificateFolder(): string {
  return path.join(path.dirname(defaultDataFolder()), 'tls');
}
