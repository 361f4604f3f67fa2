import * as z from 'zod';
import type { Connection } from '../../bridge/connection';
import { InDoubtError } from '../../bridge/messaging/messaging';
import { within } from '../../bridge/messaging/waiting';
import { decodeBody } from '../../jms/body';
import { formatDestination } from '../../jms/destination';
import { messageOf } from '../../jms/errors';
import { formatMessageId, type Message } from '../../jms/message';
import { MessageBuffer } from '../../jms/message-buffer';
import { checkProperties } from '../../jms/properties';
import { compileSelector } from '../../jms/selector';
import { counted } from '../../jms/wording';
import { checkAllowed } from '../allowed';
import { withSession } from '../with-session';
import { destination, destinationPattern, LARGEST_PAGE, selector, timeout } from './fields';
import { maxChars, type MessageJson, messageJson, toJson } from './message-json';
import { defineOperation, InputError, type OperationContext } from './operation';

export const receive = defineOperation({
  name: 'receive',
  description:
    'Consume messages from a queue or topic, and show them whole. A message is acknowledged only once it has been handed over.',
  effect: 'destroys',
  input: z.strictObject({
    destination,
    count: z.int().min(1).default(1).describe('how many messages to receive'),
    timeout: timeout.prefault('10s').describe('how long to wait for each message'),
    selector,
  }),
  result: z.object({
    messages: z.array(messageJson),
    count: z.number().describe('how many messages were received'),
    timedOut: z.boolean().describe('true if fewer arrived than were asked for'),
    notes: z.array(z.string()),
  }),
  async run(connection, { destination, count: wanted, timeout, selector }, context) {
    const { signal, onMessage, progress, maxResultChars = Infinity, withSession: inSession = withSession } = context;
    checkFitsResult(wanted, context);
    checkAllowed(connection, destination.kind === 'topic' ? 'subscribe' : 'receive');
    const messages: MessageJson[] = [];
    const notes: string[] = [];
    let [count, chars] = [0, 0];
    await inSession(connection, { mode: 'client', signal }, async (session) => {
      const consumer = await session.createConsumer({ destination, selector, returnsUndelivered: true, signal });
      for (; count < wanted; count++) {
        const message = await consumer.receive({ waitMs: timeout, signal });
        if (!message) break;
        const loss = whyNotWhole(connection, message);
        if (loss)
          throw new Error(`${formatMessageId(message.id)} cannot be shown whole, so it was not consumed. ${loss}`);
        if (onMessage) {
          await onMessage(message);
          await session.acknowledge();
          progress?.(`Received ${counted(count + 1)}`);
        } else {
          const json = toJson(message);
          chars += JSON.stringify(json).length;
          if (chars > maxResultChars) {
            throw new Error(
              'These messages are too large to show whole here, so none was consumed. Ask for fewer, or browse them.',
            );
          }
          messages.push(json);
        }
      }
      // It is removed from the broker once its messages are acknowledged.
      await consumer.close();
      if (messages.length === 0) return;
      // The result's messages are acknowledged together and last, so that a failure returns them all to the broker.
      signal?.throwIfAborted();
      await session.acknowledge().catch((error) => {
        if (!(error instanceof InDoubtError)) throw error;
        notes.push(`These messages may be delivered again. ${error.message}`);
      });
    });
    const whyUnfaithful = count > 0 ? connection.messaging.whyNot('copy') : undefined;
    return { messages, count, timedOut: count < wanted, notes: whyUnfaithful ? [...notes, whyUnfaithful] : notes };
  },
});

function whyNotWhole({ messaging }: Connection, message: Message): string | undefined {
  try {
    checkProperties(message);
    const body = decodeBody(message);
    // Where a protocol turns other bodies into empty text, consuming an empty text could destroy such a body unseen.
    const isEmpty = body.type === 'text' ? !body.text : !('bytes' in body && body.bytes.length > 0);
    return isEmpty ? messaging.whyNot('copy') : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function checkFitsResult(count: number, { onMessage }: OperationContext): void {
  if (!onMessage && count > LARGEST_PAGE) throw new InputError('count', `It must be at most ${LARGEST_PAGE}.`);
}

/** A tail whose messages go into its result must end by itself. */
const COLLECTING = { count: 50, timeout: 10_000 };

export const tail = defineOperation({
  name: 'tail',
  description:
    'Show the messages that are sent to a destination from now on, without consuming any. On an external broker it takes topics only.',
  effect: 'none',
  input: z.strictObject({
    destination: destinationPattern,
    selector,
    count: z.int().min(1).optional().describe('end after this many messages'),
    timeout: timeout.optional().describe('end after this long'),
    maxChars,
  }),
  result: z.object({
    messages: z.array(messageJson),
    count: z.number().describe('how many messages were shown'),
    missed: z.number().describe('how many arrived too fast to be read; the selector may not match them'),
    timedOut: z.boolean().describe('true if the time ran out before the given count was reached'),
  }),
  async run({ browsing, name }, input, context) {
    const { signal, onMessage, note } = context;
    const { count: wanted = onMessage ? Infinity : COLLECTING.count } = input;
    const { timeout: waitMs = onMessage ? Infinity : COLLECTING.timeout } = input;
    checkFitsResult(wanted, context);
    const matcher = compileSelector(input.selector ?? '');
    const messages: MessageJson[] = [];
    const arrived = new MessageBuffer();
    let [count, missed, reported] = [0, 0, 0];
    let ended: string | undefined;
    let wake = (): void => {};

    const watch = await browsing.watch(
      input.destination,
      (traffic) => {
        missed += traffic.dropped;
        ended ??= traffic.ended;
        wake();
      },
      {
        signal,
        onMessage(message) {
          if (matcher?.matches(message) === false) return;
          arrived.add(message);
          wake();
        },
      },
    );
    try {
      note?.(`Watching ${formatDestination(input.destination)} on ${name}.`);
      const deadline = performance.now() + waitMs;
      while (count < wanted && performance.now() < deadline) {
        signal?.throwIfAborted();
        const batch = arrived.take();
        missed += batch.dropped;
        if (missed > reported) note?.(`Missed ${counted(missed - reported)} that arrived too fast.`);
        reported = missed;
        if (batch.messages.length === 0) {
          if (ended) throw new Error(ended);
          await within(new Promise<void>((resolve) => (wake = resolve)), deadline - performance.now(), signal);
        }
        for (const message of batch.messages.slice(0, wanted - count)) {
          if (onMessage) await onMessage(message);
          else messages.push(toJson(message, input.maxChars));
          count++;
        }
      }
    } finally {
      watch.dispose();
    }
    return { messages, count, missed, timedOut: count < (input.count ?? 0) };
  },
});
