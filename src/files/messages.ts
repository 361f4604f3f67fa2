import type { Destination } from '../jms/destination';
import { messageOf } from '../jms/errors';
import { loadBodyFile } from './body-file';
import type { FieldPath, MessageDocument, Problem } from './fields';
import { Placeholders } from '../jms/placeholders';
import { readWholeNumber } from './scalars';
import { mentionsPlaceholder } from './to-fields';
import { type FileMessage, toMessage } from './to-message';

const MAX_COPIES = 1_000_000;

export interface MessageContext {
  /** Where body files are; undefined for a text that was never saved. */
  folder: string | undefined;
  to?: Destination;
  placeholders: Placeholders;
  onProblem(problem: Problem): void;
}

/** Each copy that a document asks for, with its placeholders filled in. It ends at the first copy with an error. */
export async function* messagesOf(document: MessageDocument, context: MessageContext): AsyncGenerator<FileMessage> {
  const { folder, to, placeholders, onProblem } = context;
  const { fields } = document;
  document.problems.forEach((problem) => onProblem(problem));
  if (!fields) return;

  let failed = false;
  const onError = (path: FieldPath, message: string): undefined => {
    failed = true;
    onProblem(problemAt(document, path, message));
  };
  const fileBody = await loadBodyFile(fields.body, folder).catch((error) => onError('body', messageOf(error)));
  let copies = 1;
  try {
    copies = readWholeNumber('copies', fields.headers.copies ?? '1', 1, MAX_COPIES);
  } catch (error) {
    onError('copies', messageOf(error));
  }
  const varies = copies > 1 && !fields.literal && mentionsPlaceholder(fields);
  let made: FileMessage | undefined;
  for (let copy = 0; copy < copies; copy++) {
    placeholders.next();
    if (!made || varies) made = toMessage(fields, { placeholders, to, fileBody, onError });
    if (!made || failed) return;
    yield made;
  }
}

/** An error in one field: at the field's position or, if the format has no positions, under the message's number. */
export function problemAt({ index, range, places }: MessageDocument, path: FieldPath, message: string): Problem {
  if (!range) return { severity: 'error', message: `Message ${index + 1}: ${message}` };
  const firstLine = { start: range.start, end: { line: range.start.line + 1, column: 0 } };
  return { severity: 'error', message, range: places?.get(path) ?? firstLine };
}

/**
 * A document's problems, for the editor to show while the user types. Only the first copy of the message is checked.
 */
export async function problemsOf(document: MessageDocument, folder: string | undefined): Promise<Problem[]> {
  const problems: Problem[] = [];
  const onProblem = (problem: Problem): void => void problems.push(problem);
  await messagesOf(document, { folder, placeholders: new Placeholders(0), onProblem }).next();
  return problems;
}
