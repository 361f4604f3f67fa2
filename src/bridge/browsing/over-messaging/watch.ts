import type { Destination } from '../../../jms/destination';
import { messageOf } from '../../../jms/errors';
import type { Message } from '../../../jms/message';
import { summarize } from '../../../jms/summary';
import type { Disposable } from '../../events';
import type { Messaging } from '../../messaging/messaging';
import type { Traffic, WatchOptions } from '../browsing';

const REPORT_MS = 100;
const MESSAGES_A_REPORT = 500;

/** Resolves once the broker has subscribed. `keep` stores a message and returns its key. */
export function watchTopic(
  messaging: Messaging,
  topic: Destination,
  listener: (traffic: Traffic) => void,
  { keep, mayNotExist, signal, onMessage }: { keep(message: Message): string; mayNotExist: boolean } & WatchOptions,
): Promise<Disposable> {
  signal?.throwIfAborted();
  const stop = new AbortController();
  const started = Promise.withResolvers<Disposable>();
  let ready = false;
  let traffic: Traffic = { messages: [], dropped: 0 };
  let timer: NodeJS.Timeout | undefined;

  const cancel = (): void => stop.abort(signal?.reason);
  signal?.addEventListener('abort', cancel);

  function report(ended?: string): void {
    clearTimeout(timer);
    timer = undefined;
    if (!stop.signal.aborted) listener(ended ? { ...traffic, ended } : traffic);
    traffic = { messages: [], dropped: 0 };
  }

  function onReady(): void {
    ready = true;
    signal?.removeEventListener('abort', cancel);
    started.resolve({ dispose: () => stop.abort() });
  }

  async function listen(): Promise<void> {
    for await (const message of messaging.listen(topic, { signal: stop.signal, mayNotExist, onReady })) {
      if (onMessage) onMessage(message);
      else if (traffic.messages.length < MESSAGES_A_REPORT) traffic.messages.push(summarize(message, keep(message)));
      else traffic.dropped++;
      timer ??= setTimeout(report, REPORT_MS);
    }
    stop.signal.throwIfAborted();
  }

  listen().catch((error) => (ready ? report(messageOf(error)) : started.reject(error)));
  return started.promise;
}
