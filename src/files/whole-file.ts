import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { realpath, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { MiB } from '../jms/limits';
import { REMOVE_WITH_RETRIES, renameFile } from '../system/files';

/** Writes a temporary file and renames it at the end, so that `file` is either complete or unchanged. */
export async function writeWholeFile(
  file: string,
  text: AsyncIterable<string>,
  { replace, signal }: { replace?: boolean; signal?: AbortSignal },
): Promise<void> {
  const target = await realpath(file).catch(() => path.resolve(file));
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error(`${file} is not a file.`);
  if (existing?.size && !replace) throw new FileExistsError(`${file} exists already.`);
  const folder = path.dirname(target);
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) throw new Error(`There is no folder ${folder}.`);

  const partial = path.join(folder, `jms-export-${randomUUID().slice(0, 8)}.partial`);
  const stream = createWriteStream(partial, { flags: 'wx', flush: true, mode: existing?.mode, highWaterMark: MiB });
  const closed = new Promise<void>((resolve) => stream.once('close', resolve));
  try {
    await pipeline(text, stream, { signal });
    await closed;
    await renameFile(partial, target).catch((cause: NodeJS.ErrnoException) => {
      if (cause.code !== 'EPERM' && cause.code !== 'EBUSY') throw cause;
      throw new Error(`${file} cannot be replaced: it is read-only, or another program has it open.`, { cause });
    });
  } catch (error) {
    await closed;
    await rm(partial, REMOVE_WITH_RETRIES);
    throw error;
  }
}

export class FileExistsError extends Error {}
