import * as z from 'zod';
import type { Connection } from '../../bridge/connection';
import type { MessageSource } from '../../jms/browsing';
import { JmsError } from '../../jms/errors';
import { counted } from '../../jms/wording';
import { readMessages } from '../read-messages';
import { destination, next, paging, queueTo, selector } from './fields';
import { maxChars, type MessageJson, messageJson, toJson } from './message-json';
import { defineOperation, InputError, type OperationContext } from './operation';

const query = {
  selector,
  search: z.string().optional().describe('text to find in the headers, properties or body'),
  ...paging,
  maxChars,
};

const messagePage = z.object({
  messages: z.array(messageJson),
  count: z.number().describe('how many messages were read'),
  missing: z.array(z.string()).describe('a sentence for each thing that could not be read'),
  notes: z.array(z.string()),
  next,
});

export const browse = defineOperation({
  name: 'browse',
  description: "Show a queue's messages without consuming them.",
  effect: 'none',
  input: z.strictObject({ destination: queueTo('browse'), ...query }),
  result: messagePage,
  run: (connection, input, context) =>
    read(connection, { kind: 'queue', destination: input.destination }, input, context),
});

export const recent = defineOperation({
  name: 'recent',
  description: 'Show the last messages that were sent to a queue or topic, consumed or not, oldest first.',
  effect: 'none',
  embeddedOnly: true,
  input: z.strictObject({ destination, ...query }),
  result: messagePage,
  run: (connection, input, context) =>
    read(connection, { kind: 'recent', destination: input.destination }, input, context),
});

/** Reads one page or, for a face that takes any size, the whole source. */
async function read(
  connection: Connection,
  source: MessageSource,
  { selector, search, limit, cursor, maxChars }: z.output<z.ZodObject<typeof query>>,
  { signal, unpaged, onMessage, onSummary }: OperationContext,
): Promise<z.infer<typeof messagePage>> {
  const page = unpaged ? undefined : { limit, cursor };
  const reading = await readMessages({ connection, source, selector, search, page }, { signal });
  const messages: MessageJson[] = [];
  let count = 0;
  try {
    if (onSummary && unpaged && !connection.browsing.loadsByBrowsing) {
      for await (const summary of reading.rows) {
        await onSummary(summary);
        count++;
      }
    } else {
      for await (const message of reading.messages) {
        if (onMessage) await onMessage(message);
        else messages.push(toJson(message, maxChars));
        count++;
      }
    }
  } catch (error) {
    const isOutdated = error instanceof JmsError && error.type === 'IllegalStateException';
    if (!isOutdated || cursor === undefined || reading.next !== cursor) throw error;
    throw new InputError('cursor', 'It is not the "next" of a list that is still kept. Begin again without it.');
  }
  const whyUnfaithful = count > 0 ? connection.messaging.whyNot('copy') : undefined;
  const notes = [reading.unconfirmed, whyUnfaithful].filter((note) => note !== undefined);
  return { messages, count, missing: reading.missing, notes, next: reading.next };
}

export const exportQueue = defineOperation({
  name: 'export',
  description: "Write a queue's messages to a message file without consuming them.",
  effect: 'none',
  usesFiles: true,
  input: z.strictObject({
    destination: queueTo('export'),
    file: z.string().min(1).describe('as in orders.jms.yaml'),
    selector,
    force: z.boolean().optional().describe('replace the file if it exists'),
  }),
  result: z.object({
    count: z.number(),
    missing: z.array(z.string()).describe('a sentence for each thing that is not in the file'),
    text: z.string(),
  }),
  async run(connection, { destination, file, selector, force }, { signal, progress }) {
    // Loaded only now, since it brings the YAML library.
    const { describeExport, exportMessages } = await import('../export');
    const report = await exportMessages({ connection, source: { kind: 'queue', destination }, selector }, file, {
      replace: force,
      signal,
      onProgress: (count) => progress?.(`Exported ${counted(count)}`),
    });
    return { count: report.count, missing: report.missing, text: describeExport(report, file) };
  },
});
