import { setImmediate } from 'node:timers/promises';
import type { MessageSource } from '../../jms/browsing';
import type { Message } from '../../jms/message';
import type { CallOptions } from '../endpoint';
import type { Browsing } from './browsing';

const KEYS_PER_REQUEST = 200;

/** Each row with its message, or with undefined if that has gone, in as few requests as the broker allows. */
export async function* loadEach<Row extends { key: string }>(
  browsing: Pick<Browsing, 'load' | 'loadSome'>,
  source: MessageSource,
  rows: Row[],
  options: CallOptions = {},
): AsyncGenerator<[Row, Message | undefined]> {
  for (let done = 0; done < rows.length;) {
    // Messages from a cache need no I/O, so without this the editor would stall and nothing could cancel.
    if (done % KEYS_PER_REQUEST === KEYS_PER_REQUEST - 1) await setImmediate();
    options.signal?.throwIfAborted();
    const messages = browsing.loadSome
      ? await browsing.loadSome(
          source,
          rows.slice(done, done + KEYS_PER_REQUEST).map(({ key }) => key),
          options,
        )
      : [await browsing.load(source, rows[done]!.key, options)];
    for (const message of messages) yield [rows[done++]!, message];
  }
}
