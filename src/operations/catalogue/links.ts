import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import type { Place, SkippedFile } from '../../project/links/place';
import { listPaging, next, objectOf, pageOf } from './fields';
import { InputError, type OperationContext } from './operation';

const input = z.strictObject({
  folder: z.string().default('.').describe('a folder inside the workspace, to which the files are relative'),
  destination: z.string().min(1).optional().describe('only the places of the destination with this name'),
  role: z.enum(['sends', 'listens']).optional().describe('only the places that do this'),
  ...listPaging,
});

/** Unlike the other operations, this one reads a workspace and needs no broker. */
export const links = {
  name: 'links',
  description:
    'List the places in Java, Kotlin and XML source that send to or listen on a queue or topic. A destination that cannot be resolved is null.',
  input,
  result: z.object({
    places: z.array(objectOf<Place>('destination, role, kind, file, line, and what else is known')),
    skipped: z.array(objectOf<SkippedFile>('a file that could not be read, and why')),
    next,
  }),
  effect: 'none' as const,
  async run(
    workspace: string,
    { folder, destination, role, ...paging }: z.output<typeof input>,
    context: OperationContext,
  ): Promise<{ places: Place[]; skipped: SkippedFile[]; next?: string }> {
    const root = folderInside(workspace, folder);
    // The parsers are loaded only for this.
    const { indexOfFolder } = await import('../../project/links/read-folder');
    const index = indexOfFolder(root);
    const name = destination?.replace(/^(queue|topic):\/\//, '');
    const places = index
      .places()
      .filter((place) => (name === undefined || place.destination === name) && (!role || place.role === role));
    return pageOf({ places, skipped: index.skipped() }, paging, context);
  },
};

/** The real path, so that a symbolic link does not lead out of the workspace. */
function folderInside(workspace: string, folder: string): string {
  const root = realpathSync(workspace);
  const isInside = (target: string): boolean => {
    const relative = path.relative(root, target);
    return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
  };
  const given = path.resolve(root, folder);
  const outside = new InputError('folder', 'It is outside the workspace.');
  if (!isInside(given)) throw outside;
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) throw new InputError('folder', 'It is not a folder.');
  if (!isInside(realpathSync(given))) throw outside;
  return given;
}

/** A host that has no workspace starts a server in the home folder or at the root, which no agent should search. */
export function checkIsWorkspace(folder: string): void {
  if (folder !== path.dirname(folder) && path.relative(folder, homedir()) !== '') return;
  throw new Error("This server was not started in a project's folder, so it has no code to read.");
}
