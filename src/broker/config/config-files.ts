import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../../jms/errors';
import { MiB } from '../../jms/limits';
import type { parseKeyStore } from '../../wire/key-stores/parse';
import { ConfigError, type Position } from './report';

const MAX_FILE_BYTES = 2 * MiB;
export const MAX_IMPORTS = 20;

export type KeyStoreParser = typeof parseKeyStore;

/** Thrown for a file that needs a key store, if the caller gave no parser. */
export class KeyStoreParserNeeded extends Error {}

/** A configuration's main file by its absolute path, and the values for its placeholders. */
export interface MainFile {
  file: string;
  defines: Record<string, string>;
  environment: Record<string, string | undefined>;
}

/** Reads the files of one configuration, and remembers which. */
export class ConfigFiles {
  /** The folder of the main file. */
  readonly folder: string;
  /** Every file that was read or looked for. */
  readonly paths = new Set<string>();
  readonly parseKeyStore: KeyStoreParser | undefined;
  readonly #unsaved: Map<string, string>;

  constructor(mainFile: string, unsaved = new Map<string, string>(), parseKeyStore?: KeyStoreParser) {
    this.parseKeyStore = parseKeyStore;
    this.#unsaved = unsaved;
    this.folder = dirname(resolve(mainFile));
  }

  exists(file: string): boolean {
    this.paths.add(file);
    if (this.#unsaved.has(file)) return true;
    try {
      return statSync(file).isFile();
    } catch {
      return false;
    }
  }

  /** Throws a ConfigError at `namedAt`, the place that asks for the file. */
  read(file: string, namedAt: Position = startOf(file)): Buffer {
    if (!this.exists(file)) throw new ConfigError(namedAt, `There is no file ${file}.`);
    const text = this.#unsaved.get(file);
    try {
      // The byte order mark overrules an encoding that the text declares.
      const typed = text === undefined ? undefined : Buffer.from(text.replace(/^\ufeff?/, '\ufeff'));
      if ((typed?.length ?? statSync(file).size) <= MAX_FILE_BYTES) return typed ?? readFileSync(file);
    } catch (error) {
      throw new ConfigError(namedAt, `The file cannot be read: ${messageOf(error)}.`);
    }
    throw new ConfigError(
      namedAt,
      `${file} is larger than ${MAX_FILE_BYTES / MiB} MiB, the limit for a configuration.`,
    );
  }
}

export function startOf(file: string): Position {
  return { file, line: 1, column: 1, length: 0 };
}

/** Decodes a file in the encoding that its byte order mark names, or else in `encoding`. Line ends become `\n`. */
export function decode(file: string, bytes: Buffer, encoding: string): string {
  const marked = { efbb: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  try {
    return new TextDecoder(marked ?? encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new ConfigError(startOf(file), `The file cannot be read as ${marked ?? encoding}. Save it as UTF-8.`);
  }
}

/** Returns a function from an offset in `text` to its position. */
export function positionsIn(file: string, text: string): (offset: number, length: number) => Position {
  const lineStarts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lineStarts.push(at + 1);
  return (offset, length) => {
    let [low, high] = [0, lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (lineStarts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { file, line: low + 1, column: offset - lineStarts[low]! + 1, length };
  };
}
