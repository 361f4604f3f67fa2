import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { isIndexed, isSkippedFolder, LARGEST_FILE } from './files';
import { LinkIndex } from './link-index';

/** An agent asks for one folder page after page, so the last index is kept, and only what has changed is parsed again. */
let last: { root: string; index: LinkIndex } | undefined;

export function indexOfFolder(root: string): LinkIndex {
  if (last?.root !== root) last = { root, index: new LinkIndex(path.basename(root)) };
  readInto(last.index, root);
  return last.index;
}

/**
 * Reads a file, or all that a folder holds, into the index, and removes what has gone from there. `start` is relative to
 * `root`. A symbolic link is not followed: what it points to is either read where it really is, or is outside the folder.
 */
export function readInto(index: LinkIndex, root: string, start = ''): void {
  const found = new Set<string>();
  function skip(relative: string, reason: string): void {
    found.add(relative);
    index.skip(relative, reason);
  }
  function read(relative: string, isFolder: boolean): void {
    const absolute = path.join(root, relative);
    try {
      if (!isFolder) {
        if (statSync(absolute).size > LARGEST_FILE) return skip(relative, 'It is larger than 1 MB.');
        const bytes = readFileSync(absolute);
        found.add(relative);
        const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : undefined;
        return index.set(relative, encoding ? new TextDecoder(encoding).decode(bytes) : bytes.toString());
      }
      for (const entry of readdirSync(absolute, { withFileTypes: true })) {
        const inner = relative ? `${relative}/${entry.name}` : entry.name;
        if (entry.isDirectory() ? !isSkippedFolder(inner) : entry.isFile() && isIndexed(inner))
          read(inner, entry.isDirectory());
      }
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT') skip(relative || '.', `It cannot be read (${code}).`);
    }
  }
  const stats = lstatSync(path.join(root, start), { throwIfNoEntry: false });
  if (!start || (stats?.isDirectory() && !isSkippedFolder(start))) read(start, true);
  else if (stats?.isFile() && isIndexed(start)) read(start, false);
  index.remove(start, found);
}
