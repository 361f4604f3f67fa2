import { parseApplicationName } from '../../jms/application-names';
import { applicationsOf } from '../../jms/applications-of';
import type { TimelineFilter } from '../../jms/debugging';
import { counted } from '../../jms/wording';
import { sendCountOf } from '../../tree/debug-states';
import { describeTransaction, ownerOf } from '../../tree/rows/debugger/transactions';
import type { Handler, Target } from '../command';
import { input, required } from '../ui/prompts';
import { pickAsRows, pickDebuggee } from './pick';

export const inspectionCommands = {
  async 'jms.showTimeline'(context, target) {
    const { connection } = await pickDebuggee(context, target);
    context.panels.openTimeline({ connectionId: connection.id, filter: filterFor(target) });
  },

  async 'jms.showMessageHistory'(context, target) {
    const { connection } = await pickDebuggee(context, target);
    const messageId =
      target.messageId ??
      (await input({
        title: 'Show Message History',
        prompt: 'The JMSMessageID. The message need not be on the broker any more',
        placeholder: 'ID:host-41234-1700000000000-1:1:1:1:4',
        parse: required('a message id'),
      }));
    context.panels.openTimeline({ connectionId: connection.id, filter: {}, messageId });
  },

  async 'jms.openListedMessage'({ panels }, { connection, source, messageKey }) {
    if (!connection || !source || messageKey === undefined) return;
    const message = await connection.browsing.load(source, messageKey);
    if (!message) throw new Error('The message is no longer there.');
    panels.openViewer({ connectionId: connection.id, message });
  },

  'jms.explainFinding'({ panels }, { connection, finding }) {
    if (!connection || !finding) return;
    const destination = finding.subjects.find((subject) => subject.kind === 'destination')?.destination;
    const messageId = finding.messageId ?? undefined;
    // A message's history may pass through several destinations, so no destination is filtered for.
    const filter = messageId ? {} : { destination };
    panels.openTimeline({ connectionId: connection.id, filter, messageId, findingId: finding.id });
  },

  async 'jms.dismissFinding'(_context, _target, { selection }) {
    for (const { connection, finding } of selection)
      if (finding) await connection?.debugging?.dismissFinding(finding.id);
  },

  async 'jms.renameApplication'(context, target) {
    const { connection, debugging } = await pickDebuggee(context, target);
    const title = 'Rename Application';
    const applications = applicationsOf(await connection.management.overview()) ?? [];
    const { id, name } =
      target.application ??
      (await pickAsRows(
        applications,
        (each) => ({ key: each.id, label: each.name, description: each.program }),
        title,
        'No application is connected.',
      ));
    const chosen = await input({
      title,
      prompt: 'The name is kept for its later runs. Leave it empty for the automatic name',
      value: name,
      parse: (text) =>
        parseApplicationName(
          text,
          applications.filter((other) => other.id !== id).map((other) => other.name),
        ),
    });
    if (chosen !== name) await debugging.renameApplication(id, chosen);
  },

  async 'jms.rollBackClient'(context, target) {
    const { debugging } = await pickDebuggee(context, target);
    const open = (await debugging.state()).transactions.filter(({ doomed }) => !doomed);
    const transaction = await pickAsRows(
      open.filter(({ id }) => !target.transaction || id === target.transaction.id),
      (each) => ({ key: each.id, label: ownerOf(each), description: describeTransaction(each, Date.now()) }),
      'Roll Back from Outside',
      target.transaction ? 'This transaction has ended.' : 'No client has an open transaction.',
    );
    await context.report.confirm(
      `Roll back the transaction of ${ownerOf(transaction)}?`,
      'Roll Back',
      `This discards ${counted(sendCountOf(transaction), 'uncommitted send')}, and the client's commit will fail.`,
    );
    await debugging.rollBack(transaction.id);
    context.report.done(`Rolled back the transaction of ${ownerOf(transaction)}`);
  },
} satisfies Record<string, Handler>;

function filterFor({ application, destination, client, transaction }: Target): TimelineFilter {
  return {
    application,
    destination,
    clientId: application ? undefined : client?.clientId,
    transactionId: transaction?.id,
  };
}
