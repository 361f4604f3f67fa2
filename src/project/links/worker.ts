import path from 'node:path';
import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../jms/errors';
import { LinkIndex } from './link-index';
import type { Place, Position, SkippedFile } from './place';
import { readInto } from './read-folder';

// The index in a worker thread, which `client.ts` talks to.

function requestsFor(index: LinkIndex, folder: string) {
  /** The editor's texts, which a change of their folder on disk must not replace. */
  const unsaved = new Map<string, string>();
  return {
    reread(start: string): SkippedFile[] {
      unsaved.delete(start);
      readInto(index, folder, start);
      for (const [file, text] of unsaved) if (file.startsWith(start)) index.set(file, text);
      index.placesByFile();
      return index.skipped();
    },
    setText(file: string, text: string): void {
      unsaved.set(file, text);
      index.set(file, text);
    },
    nameSlotAt: (file: string, position: Position) => index.nameSlotAt(file, position),
    testMessageFor: (place: Place) => index.testMessageFor(place),
    fileOfClass: (className: string, fileName?: string) => index.fileOfClass(className, fileName),
  };
}

export type Requests = ReturnType<typeof requestsFor>;

export interface Request {
  id: number;
  name: keyof Requests;
  args: unknown[];
}

/** The places that a request has changed come before its answer. */
export type Reply = { changed: [file: string, places: Place[]][] } | { id: number; result?: unknown; error?: string };

/** Receiving a message blocks the other thread for a time that grows with its size. */
const PLACES_IN_A_REPLY = 500;

export function serve(folder: string): void {
  const port = parentPort;
  if (!port) throw new Error('Only the editor runs this command.');
  const index = new LinkIndex(path.basename(folder));
  const requests = requestsFor(index, folder);
  const reply = (message: Reply): void => port.postMessage(message);
  let sent = new Map<string, Place[]>();

  function sendChanges(): void {
    const now = index.placesByFile();
    let changed: [string, Place[]][] = [];
    let size = 0;
    for (const file of new Set([...sent.keys(), ...now.keys()])) {
      const [before = [], after = []] = [sent.get(file), now.get(file)];
      if (before === after || JSON.stringify(before) === JSON.stringify(after)) continue;
      changed.push([file, after]);
      size += after.length;
      if (size < PLACES_IN_A_REPLY) continue;
      reply({ changed });
      [changed, size] = [[], 0];
    }
    if (changed.length > 0) reply({ changed });
    sent = now;
  }

  port.on('message', ({ id, name, args }: Request) => {
    try {
      const result = (requests[name] as (...args: unknown[]) => unknown)(...args);
      if (name === 'reread' || name === 'setText') sendChanges();
      reply({ id, result });
    } catch (error) {
      reply({ id, error: messageOf(error) });
    }
  });
}
