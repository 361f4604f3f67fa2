import { execFile } from 'node:child_process';
import { onTestFinished } from 'vitest';
import type { Connection } from '../../../src/bridge/connection.ts';
import { ExternalConnection } from '../../../src/bridge/external/connection.ts';
import type { Passwords, Profile } from '../../../src/bridge/external/profile.ts';
import { encodeBody } from '../../../src/jms/body.ts';
import { type Destination, sameDestination } from '../../../src/jms/destination.ts';
import { createMessage, type Message } from '../../../src/jms/message.ts';
import { cliPath } from '../../support/broker.ts';

/** Not connected yet. It ends with the test. */
export function external(profile: Omit<Profile, 'name'>, passwords: Passwords = {}) {
  const connection = new ExternalConnection({ name: 'Test', ...profile }, async () => passwords);
  onTestFinished(() => connection.dispose());
  return connection;
}

export async function connected(profile: Omit<Profile, 'name'>, passwords: Passwords = {}) {
  const connection = external(profile, passwords);
  await connection.connect();
  return connection;
}

export async function sendAll({ messaging }: Connection, messages: Message[]) {
  const session = await messaging.openSession({ mode: 'transacted' });
  for (const message of messages) await session.send(message);
  await session.commit();
  await session.close();
}

export function sendTexts(connection: Connection, destination: Destination, texts: string[]) {
  const messages = texts.map((text) => createMessage({ destination, ...encodeBody({ type: 'text', text }) }));
  return sendAll(connection, messages);
}

export async function textsIn({ browsing }: Connection, destination: Destination) {
  const { messages } = await browsing.page({ source: { kind: 'queue', destination }, limit: 100 });
  return messages.map(({ preview }) => preview);
}

export async function countsOf({ management }: Connection, wanted: Destination) {
  const { destinations } = await management.overview();
  return destinations?.find(({ destination }) => sameDestination(destination, wanted));
}

export function cli(args: string[], env: Record<string, string> = {}) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [cliPath, ...args], { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}
