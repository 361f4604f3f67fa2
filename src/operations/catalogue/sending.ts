import * as z from 'zod';
import type { Connection } from '../../bridge/connection';
import { formatMessageId } from '../../jms/message';
import { counted } from '../../jms/wording';
import { checkAllowed } from '../allowed';
import { withSession } from '../with-session';
import { destination, duration, rate } from './fields';
import { fromJson, messageInput } from './message-input';
import { defineOperation, type OperationContext } from './operation';

export const send = defineOperation({
  name: 'send',
  description: 'Send one message to a queue or topic.',
  effect: 'changes',
  input: z.strictObject({
    destination,
    ...messageInput,
    timeToLive: duration.optional().describe('when it expires, as in 30s'),
  }),
  result: z.object({ id: z.string().nullable().describe('its JMSMessageID, if the protocol tells it') }),
  async run(connection, input, { signal, withSession: inSession = withSession }) {
    const message = fromJson(input, input.destination);
    checkAllowed(connection, 'send');
    const sent = await inSession(connection, { mode: 'auto', signal }, (session) => {
      signal?.throwIfAborted();
      return session.send(message, { timeToLive: input.timeToLive });
    });
    return { id: connection.messaging.whyNot('learnSentId') ? null : formatMessageId(sent.id) };
  },
});

const fileInput = z.strictObject({
  file: z.string().min(1).describe('a *.jms.yaml file, a JMSToolBox template or a dump of the tool "a"'),
  to: destination.optional().describe("send every message here, in place of the file's destinations"),
  check: z.boolean().optional().describe('only check the file; needs no broker'),
  rate,
});

const fileResult = z.object({
  outcome: z.enum(['done', 'bad-file', 'incomplete', 'failed']).describe('after bad-file and failed, nothing was sent'),
  count: z.number().describe('how many messages the file holds'),
  sent: z.number().describe('how many the broker confirmed; they are the first ones of the file'),
  stopped: z.boolean().describe('true if sending did not begin, or ended early'),
  problems: z.array(z.string()).describe('each as file:line:column: cause'),
  text: z.string(),
});

export const sendFile = defineOperation({
  name: 'send-file',
  description: 'Check a whole message file, then send its messages.',
  effect: 'changes',
  usesFiles: true,
  input: fileInput,
  result: fileResult,
  run: (connection, input, context) => sendOrCheckFile(input.check ? undefined : connection, input, context),
});

/** Sends the file's messages or, without a connection, only checks the file. */
export async function sendOrCheckFile(
  connection: Connection | undefined,
  { file, to, rate }: z.output<typeof fileInput>,
  { signal, progress, note }: OperationContext,
): Promise<z.infer<typeof fileResult>> {
  // Loaded only now, since they bring the YAML library.
  const files = await import('../../files');
  const { describeDestinations, importMessages, planImport } = await import('../import');
  const plan = await planImport(files.fileInput(file), {
    to,
    connection,
    signal,
    onProgress: (count) => progress?.(`Checked ${counted(count)}`),
  });
  const { count } = plan;
  const problems = [...plan.notes, ...plan.losses, ...plan.errors].map((each) => files.formatProblem(file, each));
  for (const problem of problems) note?.(problem);
  const outcome = plan.losses.length > 0 ? 'incomplete' : 'done';
  const checked = { outcome, count, sent: 0, stopped: false, problems } as const;
  if (plan.errors.length > 0) {
    const text = `Nothing was sent.${plan.needsDestination ? ' --to names one destination for the whole file.' : ''}`;
    return { ...checked, outcome: 'bad-file', stopped: true, text };
  }
  if (count === 0) return { ...checked, text: `${file} holds no message to send.` };
  if (!connection)
    return { ...checked, text: `${file} would send ${counted(count)} to ${describeDestinations(plan)}.` };

  const { sent, inDoubt, stopped, text } = await importMessages(connection, plan, {
    signal,
    rate,
    onProgress: (done) => progress?.(`Sent ${counted(done)}`),
  });
  if (!stopped) return { ...checked, sent, text };
  return { ...checked, outcome: sent > 0 || inDoubt ? 'incomplete' : 'failed', sent, stopped: true, text };
}
