import { readFileSync, rmSync } from 'node:fs';
import type { StubSettings } from '../../jms/testing';
import { writePrivateFileSync } from '../../system/files';
import { decodeMessage, encodeMessage } from '../../wire/openwire/messages';
import type { Reading } from './returning-consumers';
import type { Recording } from './sent-messages';

/** What a test needs to go on after it has crashed the broker. It passes through a file, since it can be large. */
export interface Handover {
  stubs: StubSettings[];
  consumers: Reading[];
  recording: Recording | undefined;
}

type Written = Omit<Handover, 'recording'> & { recording?: { messages: string[]; isFull: boolean } };

export function writeHandover(file: string, { recording, ...rest }: Handover): void {
  const messages = recording?.messages.map((message) => encodeMessage(message).toString('base64')) ?? [];
  const written: Written = { ...rest, recording: recording && { ...recording, messages } };
  writePrivateFileSync(file, JSON.stringify(written));
}

/** Also deletes the file. */
export function takeHandover(file: string): Handover {
  const { recording, ...rest } = JSON.parse(readFileSync(file, 'utf8')) as Written;
  rmSync(file);
  const messages = recording?.messages.map((text) => decodeMessage(Buffer.from(text, 'base64'))) ?? [];
  return { ...rest, recording: recording && { ...recording, messages } };
}
