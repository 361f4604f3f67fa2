import { statSync } from 'node:fs';
import path from 'node:path';
import type { MessageDocument } from './fields';
import { readMessageFile } from './read';
import { parseMessage } from './yaml/parse';
import { splitDocuments } from './yaml/split';

/** Messages that can be read twice: once to check them, and once to send them. */
export interface MessageInput {
  /** The name that error messages use for this input. */
  name: string;
  /** The folder that holds the input's body files. */
  folder: string | undefined;
  documents(): AsyncIterable<MessageDocument> | Iterable<MessageDocument>;
}

export function fileInput(file: string, name = file): MessageInput {
  let checked: string | undefined;
  /** A file of one message, which may be a very large one, is not parsed again. */
  let only: MessageDocument | undefined;
  async function* read(size: number): AsyncGenerator<MessageDocument> {
    let [count, first] = [0, only];
    for await (const document of readMessageFile(file, size)) {
      first = count++ === 0 ? document : undefined;
      yield document;
    }
    only = first;
  }
  return {
    name,
    folder: path.dirname(path.resolve(file)),
    documents() {
      const found = statSync(file, { throwIfNoEntry: false });
      if (!found) throw new Error(`There is no file ${file}.`);
      // The input is read twice, which a pipe does not allow.
      if (!found.isFile()) throw new Error(`${file} is not a file.`);
      const version = `${found.size} ${found.mtimeMs}`;
      if ((checked ??= version) !== version) throw new Error(`${name} has changed since it was checked.`);
      return only ? [only] : read(found.size);
    },
  };
}

/** The text in an editor, or just one of its messages. */
export function textInput(text: string, where: Omit<MessageInput, 'documents'>, index?: number): MessageInput {
  const chosen = splitDocuments(text).filter((document) => index === undefined || document.index === index);
  return {
    ...where,
    *documents() {
      for (const document of chosen) yield parseMessage(document);
    },
  };
}
