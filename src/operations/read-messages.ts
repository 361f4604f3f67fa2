import { loadEach } from '../bridge/browsing/load-each';
import { scanQueue } from '../bridge/browsing/over-messaging/scan';
import type { Connection } from '../bridge/connection';
import type { CallOptions } from '../bridge/endpoint';
import type { BrowsePage, MessageSource } from '../jms/browsing';
import { checkSingleDestination, type Destination, formatDestination } from '../jms/destination';
import { JmsError } from '../jms/errors';
import type { Message } from '../jms/message';
import { type Count, type DestinationOverview, findDestination } from '../jms/overview';
import { compileSelector } from '../jms/selector';
import type { MessageSummary } from '../jms/summary';

type Row = Pick<MessageSummary, 'key' | 'id'>;

export interface ReadRequest {
  connection: Connection;
  source: MessageSource;
  /** Rows picked in a list. Without them, all that the selector and the search match. */
  messages?: Row[];
  selector?: string;
  search?: string;
  /** Reads one page in place of all. `cursor` is the `next` of the page before. */
  page?: { limit: number; cursor?: string };
}

/** The other fields fill in as `messages` is read. */
export interface Reading {
  messages: AsyncIterable<Message>;
  /** Lists the messages without loading them. Read either this or `messages`. */
  rows: AsyncIterable<MessageSummary>;
  total: Count;
  /** A sentence for each thing that could not be read. */
  missing: string[];
  /** Set if it is unknown whether the broker showed every message: the reason. */
  unconfirmed: string | undefined;
  /** Set if one page was asked for and another follows. */
  next?: string;
}

const PAGE_ROWS = 200;

/** Reads complete messages, one at a time, without consuming any. */
export async function readMessages(request: ReadRequest, { signal }: CallOptions = {}): Promise<Reading> {
  const { connection, source, selector, search } = request;
  const { browsing } = connection;
  // Check the selector here for a precise error. A broker's error only repeats the selector.
  compileSelector(selector ?? '');
  const listed = source.kind === 'queue' ? await findQueue(connection, source.destination, signal) : undefined;
  const reading: Reading = {
    messages: read(),
    rows: rows(),
    total: request.messages?.length,
    missing: [],
    unconfirmed: undefined,
  };
  const onTotal = (total: Count): void => {
    if (!selector && !search) reading.total = total;
  };

  async function* read(): AsyncGenerator<Message> {
    if (request.page) return yield* load(listPage(request.page));
    if (request.messages || source.kind !== 'queue' || !browsing.loadsByBrowsing) {
      return yield* load(request.messages ? [request.messages] : list());
    }
    const queue = source.destination;
    const count = async (): Promise<Count> =>
      listed?.pending === undefined ? undefined : (await findQueue(connection, queue, signal))?.pending;
    onTotal(listed?.pending);
    const pass = { queue, mayNotExist: !listed, selector, search, count };
    const { incomplete, unconfirmed } = yield* scanQueue(connection.messaging, pass, { signal });
    if (incomplete) reading.missing.push(incomplete);
    reading.unconfirmed = unconfirmed;
  }

  /** A long scan gives short pages, so this goes on until the page is full or the source ends. */
  async function* listPage({ limit, cursor }: { limit: number; cursor?: string }): AsyncGenerator<Row[]> {
    reading.next = cursor;
    do {
      const page = await browsing.page({ source, selector, search, cursor: reading.next, limit }, { signal });
      onTotal(page.total);
      yield page.messages;
      if (page.incomplete) reading.missing.push(page.incomplete);
      limit -= page.messages.length;
      reading.next = page.next;
    } while (limit > 0 && reading.next !== undefined);
  }

  async function* rows(): AsyncGenerator<MessageSummary> {
    for await (const page of list()) yield* page;
  }

  async function* list(): AsyncGenerator<MessageSummary[]> {
    let cursor: string | undefined;
    let first: BrowsePage | undefined;
    let scanned = 0;
    do {
      const page = await browsing.page({ source, selector, search, cursor, limit: PAGE_ROWS }, { signal });
      onTotal(page.total);
      yield page.messages;
      if (page.incomplete) reading.missing.push(page.incomplete);
      first ??= page;
      scanned += page.scanned;
      // All that was there at the start has been seen. Following a busy producer could go on for ever.
      if (page.total !== first.total && scanned >= (first.total ?? Infinity)) return;
      cursor = page.next;
    } while (cursor !== undefined);
  }

  /**
   * Loads each row's message. One that cannot be loaded is skipped and reported, but a broker failure ends the read.
   */
  async function* load(pages: Iterable<Row[]> | AsyncIterable<Row[]>): AsyncGenerator<Message> {
    let cause: string | undefined;
    const loadOne: typeof browsing.load = (...request) =>
      browsing.load(...request).catch((error) => {
        // Jolokia shows only a part of some bodies.
        if (!(error instanceof JmsError && error.type === 'MessageFormatException')) throw error;
        return void (cause = error.message);
      });
    const loader = { load: loadOne, loadSome: browsing.loadSome?.bind(browsing) };
    for await (const page of pages) {
      for await (const [{ id }, message] of loadEach(loader, source, page, { signal })) {
        signal?.throwIfAborted();
        if (message) yield message;
        else reading.missing.push(`${id}: ${cause ?? 'It was removed from the broker before it could be read.'}`);
        cause = undefined;
      }
    }
  }

  return reading;
}

/** Undefined if the broker does not list its queues. A mistyped name must not be taken for an empty queue. */
export async function findQueue(
  { management, name }: Connection,
  queue: Destination,
  signal?: AbortSignal,
): Promise<DestinationOverview | undefined> {
  checkSingleDestination(queue);
  const { destinations } = await management.overview({ signal });
  const found = findDestination(destinations, queue);
  if (destinations && !found) throw new Error(`${formatDestination(queue)} does not exist on ${name}.`);
  return found;
}
