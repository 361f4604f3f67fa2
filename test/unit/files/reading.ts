import { mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { fileInput, formatProblem, messagesOf, parseMessageFile, Placeholders } from '../../../src/files';
import { decodeBody } from '../../../src/jms/body';
import { decodeProperties } from '../../../src/jms/properties';

export function temporaryFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), 'jms-files-'));
  // A stream closes its file a moment after it was given up, and Windows cannot remove the folder until then.
  onTestFinished(() => rm(folder, { recursive: true, maxRetries: 10 }));
  return folder;
}

async function collect(documents, folder) {
  const [messages, problems] = [[], []];
  const onProblem = (problem) => problems.push(formatProblem(problem.severity, problem));
  const surroundings = { folder, placeholders: new Placeholders(1), onProblem };
  for await (const document of documents) {
    for await (const { message, ...how } of messagesOf(document, surroundings)) {
      const properties = Object.fromEntries(decodeProperties(message));
      messages.push({ ...message, ...how, raw: message, body: decodeBody(message), properties });
    }
  }
  return { messages, problems };
}

/** A text's messages with body and properties decoded, and its problems as `severity:line:column: message`. */
export const read = (text, folder) => collect(parseMessageFile(text), folder);

/** The same, by way of a file on disk. */
export function readSaved(content) {
  const folder = temporaryFolder();
  writeFileSync(path.join(folder, 'file'), content);
  return collect(fileInput(path.join(folder, 'file')).documents(), folder);
}
