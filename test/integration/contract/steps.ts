import { vi } from 'vitest';
import type { Connection } from '../../../src/bridge/connection.ts';
import { decodeBody, encodeBody } from '../../../src/jms/body.ts';
import type { BrowseRequest } from '../../../src/jms/browsing.ts';
import { type Destination, queue, topic } from '../../../src/jms/destination.ts';
import { createMessage, type Message } from '../../../src/jms/message.ts';
import { encodeProperties } from '../../../src/jms/properties.ts';
import type { TypedValue } from '../../../src/jms/values.ts';
import { withSession } from '../../../src/operations/with-session.ts';

/** For what must come, however busy the machine. */
export const PATIENTLY = { waitMs: 20_000 };
/** For what must not. */
export const BRIEFLY = { waitMs: 200 };

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

let lastName = 0;
export const newQueue = (prefix = 'contract') => queue(`${prefix}.queue${++lastName}`);
export const newTopic = () => topic(`contract.topic${++lastName}`);
export const newClientId = () => `client${++lastName}`;

export const text = (destination: Destination, text: string, fields: Partial<Message> = {}) =>
  createMessage({ destination, ...encodeBody({ type: 'text', text }), ...fields });

export const having = (values: Record<string, TypedValue>) => ({
  properties: encodeProperties(new Map(Object.entries(values))),
});

export function textOf(message: Message | undefined) {
  const body = message && decodeBody(message);
  return body?.type === 'text' ? body.text : body?.type;
}

/** `a` for a fresh message, `a+2` for one that was given back twice. */
export const marked = (message: Message | undefined) =>
  message?.redeliveries ? `${textOf(message)}+${message.redeliveries}` : textOf(message);

export const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index + 1));

export const sendAll = (connection: Connection, messages: Message[]) =>
  withSession(connection, { mode: 'transacted' }, async (session) => {
    await Promise.all(messages.map((message) => session.send(message)));
    await session.commit();
  });

/** A new queue that holds these texts. Long lists skip the disk, to save time. */
export async function filled(connection: Connection, texts: string[], destination = newQueue()) {
  await sendAll(
    connection,
    texts.map((each) => text(destination, each, { persistent: texts.length < 100 })),
  );
  return destination;
}

export const browse = (connection: Connection, destination: Destination, selector?: string) =>
  Array.fromAsync(connection.messaging.browse(destination, { selector }));

export const contents = async (connection: Connection, destination: Destination) =>
  (await browse(connection, destination)).map(marked);

/** Follows the cursors to the end. */
export async function list(connection: Connection, destination: Destination, request: Partial<BrowseRequest> = {}) {
  const source = { kind: 'queue', destination } as const;
  let page = await connection.browsing.page({ source, limit: 100, ...request });
  const messages = [...page.messages];
  while (page.next) {
    page = await connection.browsing.page({ source, limit: 100, ...request, skip: undefined, cursor: page.next });
    messages.push(...page.messages);
  }
  return { ...page, connection, source, messages, previews: messages.map(({ preview }) => preview) };
}
