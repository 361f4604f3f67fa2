import type { Overview, StopLoss } from '../../jms/overview';
import { counted, listOf } from '../../jms/wording';
import { destinationsOf } from '../../tree/rows/destinations';

// Describes what a stop, a restart, a crash or a reset would lose, for their confirmation dialogs.

const sum = (counts: (number | undefined)[]): number => counts.reduce<number>((all, count) => all + (count ?? 0), 0);

/** Empty if nothing would be lost. Without counts, it describes what might be lost. */
export function describeStop(loss: StopLoss | undefined): string {
  if (!loss) {
    return 'This discards any non-persistent messages and rolls back any open transactions. The broker cannot count them now.';
  }
  const discarded = [
    ...(loss.nonPersistent > 0 ? [counted(loss.nonPersistent, 'non-persistent message')] : []),
    ...describeTemporary(loss),
  ];
  return [...(discarded.length > 0 ? [`This discards ${listOf(discarded)}.`] : []), ...describeRollbacks(loss)].join(
    ' ',
  );
}

/** Describes what a reset deletes, counting the same destinations that the sidebar lists. */
export function describeReset(overview: Overview, loss: StopLoss): string {
  const { durables = [], scheduled } = overview;
  const destinations = destinationsOf(overview);
  const messages = sum([
    ...destinations.map(({ pending }) => pending),
    ...durables.map(({ backlog }) => backlog),
    scheduled,
  ]);
  const stored = [
    counted(messages),
    counted(destinations.length, 'destination'),
    counted(durables.length, 'durable subscription'),
  ];
  return [
    `This deletes ${listOf(stored)}.`,
    ...describeTemporary(loss).map((text) => `It also discards ${text}.`),
    ...describeRollbacks(loss),
  ].join(' ');
}

function describeTemporary({ temporary }: StopLoss): string[] {
  return temporary > 0 ? [`${counted(temporary)} for temporary queues or non-durable subscribers`] : [];
}

function describeRollbacks({ transactions }: StopLoss): string[] {
  return [false, true].flatMap((byHand) => {
    const open = transactions.filter(({ own }) => own === byHand);
    if (open.length === 0) return [];
    const sends = sum(open.map((each) => each.sends));
    const subject = `${counted(open.length, 'open transaction')} of ${byHand ? 'JMS Workbench' : 'applications'}`;
    return `${subject} will be rolled back${sends > 0 ? `, with ${counted(sends, 'uncommitted send')}` : ''}.`;
  });
}
