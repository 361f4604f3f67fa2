import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';

/** The URL that the sources in examples/ are written with. */
const WRITTEN_URL = 'tcp://localhost:61616';
/** The files are listed one by one, since a checkout also holds what Maven has built there. */
const FILES = ['README.md', 'pom.xml', 'spring-boot/pom.xml', 'order-flow/pom.xml'];
const FOLDERS = ['src', 'spring-boot/src', 'order-flow/src'];

/** Copies the examples to a folder that does not exist yet, pointed at `brokerUrl`. */
export async function writeExampleProject(examples: string, folder: string, brokerUrl: string): Promise<void> {
  const files = [...FILES];
  for (const name of FOLDERS) {
    const entries = await readdir(path.join(examples, name), { recursive: true, withFileTypes: true });
    for (const entry of entries.filter((each) => each.isFile())) {
      files.push(path.relative(examples, path.join(entry.parentPath, entry.name)));
    }
  }

  await mkdir(folder).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new Error(`${folder} already exists. Choose another name.`) : error;
  });
  try {
    for (const file of files) {
      const text = await readFile(path.join(examples, file), 'utf8');
      await mkdir(path.dirname(path.join(folder, file)), { recursive: true });
      await writeFile(path.join(folder, file), text.split(WRITTEN_URL).join(brokerUrl));
    }
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw error;
  }
}
