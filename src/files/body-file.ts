import { readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import type { Body } from '../jms/body';
import { limits, MiB } from '../jms/limits';
import { quoteForError } from '../jms/wording';
import { type FieldBody } from './fields';
import { readUtf8 } from './scalars';

/** Loads the body that a `textFile`, `bytesFile` or `objectFile` names. Undefined for any other kind of body. */
export async function loadBodyFile(body: FieldBody | undefined, folder: string | undefined): Promise<Body | undefined> {
  if (body?.key !== 'textFile' && body?.key !== 'bytesFile' && body?.key !== 'objectFile') return undefined;
  if (folder === undefined) throw new Error('Save the message file first: a body file is looked for in its folder.');
  const bytes = await readInside(folder, body.text);
  if (body.key === 'textFile') return { type: 'text', text: readUtf8(bytes, quoteForError(body.text)) };
  return { type: body.key === 'bytesFile' ? 'bytes' : 'object', bytes };
}

/** A message file may come from anybody, so it must not be able to send a user's other files to a broker. */
async function readInside(folder: string, name: string): Promise<Buffer> {
  const outside = new Error(
    `${quoteForError(name)} is outside the message file's folder. A body file must be inside it.`,
  );
  const file = path.resolve(folder, name.replaceAll('\\', '/'));
  // Check the path before any file access: on Windows even a stat of \\host\share sends that host the user's login.
  if (path.win32.isAbsolute(name) || !isInside(path.resolve(folder), file)) throw outside;
  const real = await realpath(file).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT'
      ? new Error(`There is no file ${quoteForError(name)} in the message file's folder.`)
      : error;
  });
  if (!isInside(await realpath(folder), real)) throw outside;
  const found = await stat(real);
  if (!found.isFile()) throw new Error(`${quoteForError(name)} is not a file.`);
  if (found.size > limits.frameBytes)
    throw new Error(`${quoteForError(name)} is larger than ${limits.frameBytes / MiB} MiB.`);
  return readFile(real);
}

function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}
